"""Keeping contacts: adding, changing and importing them, and their pages."""
