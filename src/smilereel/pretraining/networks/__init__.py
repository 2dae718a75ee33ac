"""Training of the two small networks. The only code that needs PyTorch."""
