"""What people are shown: overlays, previews, reports and verdicts in plain words."""
