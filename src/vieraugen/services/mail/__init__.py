"""Mail out and in: the action `mail.send`, and the mailbox that every desk can read."""
