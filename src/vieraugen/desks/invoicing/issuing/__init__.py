"""From a draft to an issued invoice or offer: completing, checking, booking and filing."""
