"""Thin commands and file reading."""
