"""Atomic writes, typed records and format versions."""
