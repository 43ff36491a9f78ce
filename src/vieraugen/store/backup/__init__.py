"""All rows of a database in one file that fits SQLite and PostgreSQL alike, and back."""
