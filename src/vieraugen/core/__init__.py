"""What all desks share: tools, actions, proposals, the repair loop, runs and the audit log."""
