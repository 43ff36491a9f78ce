"""Libraries that hold on to memory or to a thread run in a child process."""
