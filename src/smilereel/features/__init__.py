"""Descriptors: the numbers that a model sees of a face."""
