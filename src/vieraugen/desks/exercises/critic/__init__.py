"""The critic: rules that need no model, the model that reads what passed, and their log."""
