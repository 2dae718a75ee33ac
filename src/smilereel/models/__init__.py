"""The models that turn descriptors into grades, and the bundle that holds them."""
