"""Ho & Dinh (2021), Searching for Minimal Optimal Neural Networks."""
