"""Bank statements, and the payments that they suggest."""
