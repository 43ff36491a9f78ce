"""The books as files, for the tax adviser and the auditor."""
