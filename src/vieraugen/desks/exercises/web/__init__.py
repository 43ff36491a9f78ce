"""The pages on which an exercise is made and edited."""
