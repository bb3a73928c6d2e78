"""Least squares for a ReLU network of any size, from many starts."""
