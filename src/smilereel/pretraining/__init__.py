"""Build the starter models that ship in the package."""
