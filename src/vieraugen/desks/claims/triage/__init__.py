"""The mailbox of the claims desk: what came in, where it belongs, and what to do about it."""
