"""Convergence in law."""
