"""The sample size, as the symbol that every schedule and sequence is written in."""

import sympy

n = sympy.Symbol("n", positive=True)
