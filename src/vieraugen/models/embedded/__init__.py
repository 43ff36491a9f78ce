"""llama.cpp in a process of its own, shared by everything that one user runs."""
