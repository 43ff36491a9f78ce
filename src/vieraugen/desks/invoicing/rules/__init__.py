"""The official rules for e-invoices. Start at `check.check_xml`."""
