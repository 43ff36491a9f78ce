"""The files that are made from an invoice: XML in both syntaxes, and the PDF."""
