"""For researchers: a file of questions, run over agents and methods."""
