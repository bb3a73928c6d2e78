"""Rigorous numbers, the search for a witness, and the provers."""
