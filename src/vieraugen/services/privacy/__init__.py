"""Export and erasure of a person's data, across all desks and services."""
