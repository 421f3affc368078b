"""Keeps folders in step with their sources."""
