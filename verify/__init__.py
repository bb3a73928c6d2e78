"""The claims of the two papers, written with the public library alone."""
