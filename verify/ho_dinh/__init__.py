"""Ho & Dinh, Searching for Minimal Optimal Neural Networks."""
