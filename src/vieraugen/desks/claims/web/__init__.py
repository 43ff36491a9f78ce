"""The desk's pages for claims, imports and reports."""
