"""Detect faces, fit their landmarks, and follow them through a shot."""
