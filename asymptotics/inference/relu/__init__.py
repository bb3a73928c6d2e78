"""How much a ReLU network over-fits: limit laws of the gain, and a test for one more unit."""
