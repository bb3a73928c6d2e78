"""Enclosures of formulas, on Arb."""
