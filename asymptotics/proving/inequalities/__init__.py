"""Break an inequality with an exact witness, or else prove it."""
