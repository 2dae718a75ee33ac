"""Training of the three small networks. The only code that needs PyTorch."""
