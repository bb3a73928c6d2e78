"""Monte Carlo sweeps: seeds, workers and the store."""
