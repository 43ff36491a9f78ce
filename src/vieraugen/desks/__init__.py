"""The desks. Each folder is one, and none imports another."""
