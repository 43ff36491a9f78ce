"""Writes an exercise: the workflow, its agents, and the job that runs it."""
