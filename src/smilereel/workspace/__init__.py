"""A team's folder: its layout, its footage, and git and DVC."""
