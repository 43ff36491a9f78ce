"""The claims desk: mailbox triage, claims data and reports."""
