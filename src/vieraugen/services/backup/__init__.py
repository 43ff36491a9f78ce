"""Taking a backup, restoring one, and moving to PostgreSQL, which is the one after the other."""
