"""One short file a demonstration, each written to be printed, copied and edited."""
