"""DORA crisis exercises about the firm's own systems: generate, check, play, review."""
