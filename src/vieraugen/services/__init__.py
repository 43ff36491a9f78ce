"""What several desks use: contacts, mail, documents, typed queries, tables."""
