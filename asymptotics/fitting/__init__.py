"""Solvers: (adaptive) group Lasso and ReLU least squares."""
