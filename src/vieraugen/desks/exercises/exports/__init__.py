"""An exercise as files for facilitators, auditors and other tools, marked as an exercise."""
