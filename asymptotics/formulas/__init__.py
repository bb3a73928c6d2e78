"""One tree for a user's formula, its parser, and the ranges of its variables."""
