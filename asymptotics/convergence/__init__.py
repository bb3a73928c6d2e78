"""What a simulation shows about a limit: rates, laws and probabilities."""
