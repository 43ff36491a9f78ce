"""The chat's tools for what was issued already, and for articles."""
