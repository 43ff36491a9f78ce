"""The invoicing desk: contacts, offers, and legal e-invoices out and in."""
