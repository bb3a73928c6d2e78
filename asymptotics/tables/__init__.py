"""Users' files as frames, for Python and the commands alike."""
