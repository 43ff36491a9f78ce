"""Web search, as a proposal."""
