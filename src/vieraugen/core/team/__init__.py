"""People, their logins and tokens, and the rules that call for a second person."""
