"""A theorem as a formula, and the simulation that decides it."""
