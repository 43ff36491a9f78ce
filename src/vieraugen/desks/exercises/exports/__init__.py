"""An exercise as files for facilitators, auditors and other tools. Each is marked as an exercise."""
