"""Score videos and albums, and write and read the results."""
