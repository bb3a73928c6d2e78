"""Exact least squares for a ReLU network with one input."""
