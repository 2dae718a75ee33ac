"""Read video and photos as upright pictures, and write clips."""
