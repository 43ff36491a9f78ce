"""Bringing the firm's asset list in from a file, and drawing it."""
