"""Check asymptotic theorems, symbolically and by simulation."""
