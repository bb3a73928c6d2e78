"""Verdicts, estimates and evidence, and what every result offers."""
