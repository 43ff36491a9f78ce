"""Looking after an installation: its health, its metrics, its costs and its first steps."""
