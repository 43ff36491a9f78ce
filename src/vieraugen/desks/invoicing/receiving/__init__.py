"""Invoices that others send us: reading, checking and filing them."""
