"""Bringing claims in from a file or a service: read and checked whole, then published at once."""
