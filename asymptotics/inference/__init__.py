"""Inference about networks: risk exponents, penalty schedules, ReLU laws, selection, kinks."""
