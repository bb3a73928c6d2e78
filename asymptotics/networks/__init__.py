"""tanh and ReLU networks: symmetries, distances, risks and data."""
