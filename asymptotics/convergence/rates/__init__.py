"""How fast an error falls with n, and whether that agrees with a theory."""
