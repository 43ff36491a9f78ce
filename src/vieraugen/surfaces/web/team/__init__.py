"""Pages for people, their policies, and one's own account."""
