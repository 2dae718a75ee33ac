"""The schema of params.yaml, a module for each group of sections."""
