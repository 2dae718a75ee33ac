"""From the grades of faces to the moments of a video."""
