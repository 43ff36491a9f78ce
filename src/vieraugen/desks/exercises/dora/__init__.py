"""DORA by computation: whether an incident is major, and when each report falls due."""
