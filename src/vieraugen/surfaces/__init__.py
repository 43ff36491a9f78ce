"""Shells that desks plug into. They parse, call and render."""
