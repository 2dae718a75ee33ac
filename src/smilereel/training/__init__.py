"""Fit, compare and evaluate models."""
