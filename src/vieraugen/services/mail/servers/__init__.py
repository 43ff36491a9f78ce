"""The protocols that carry mail: SMTP, IMAP and Microsoft Graph."""
