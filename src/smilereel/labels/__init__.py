"""Read a team's labels, check them, and turn them into a dataset of aligned faces."""
