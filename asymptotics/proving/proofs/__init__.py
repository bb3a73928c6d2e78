"""Proofs that a user writes in steps."""
