"""Releasing an exercise, playing it, and reviewing what the teams did."""
