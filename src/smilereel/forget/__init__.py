"""Erase a source, a video or a subject: first plan, then erase."""
