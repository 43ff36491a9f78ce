"""MITRE ATT&CK: the catalogue, its import and its search."""
