"""From a request in plain language to an invoice or offer draft."""
