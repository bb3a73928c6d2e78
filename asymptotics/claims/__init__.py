"""Claims, their evidence and verdicts; finding and running them."""
