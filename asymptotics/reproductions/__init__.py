"""The experiments of Section 4 of Ho & Dinh, run again."""
