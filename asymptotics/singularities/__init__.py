"""Łojasiewicz exponents: min{f(x) : d(x) = r}, followed as r → 0."""
