"""Saves documents as sources, and tells which stored file each one is."""
