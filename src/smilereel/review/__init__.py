"""What people say about results: labels, verdicts, comments and ratings."""
