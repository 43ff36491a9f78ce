"""Reports on claims. Every figure in them comes from the typed query; no model writes any."""
