"""The best moments of a whole shoot, as stills, a reel and a timeline."""
