"""Rates, limit laws, Gaussian suprema, exponents and inequalities."""
