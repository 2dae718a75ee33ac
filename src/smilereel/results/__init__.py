"""A saved result: its tables, its store and its pictures."""
