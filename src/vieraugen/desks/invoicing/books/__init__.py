"""Bookkeeping: what is owed, what was paid, reminders, and exports for adviser and auditor."""
