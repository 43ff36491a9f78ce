"""What can happen in a story, and which of it is legal now. No model is involved."""
