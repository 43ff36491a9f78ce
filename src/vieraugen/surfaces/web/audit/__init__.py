"""The audit log's page, and the page for a person's data."""
