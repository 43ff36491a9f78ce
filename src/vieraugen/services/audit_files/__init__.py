"""The audit log as files for an auditor: JSON Lines, a checkpoint, and a workbook."""
