"""Saves conversations and their attachments."""
