"""Which checks a command line ran, and how each ended. Start at `runs.find_checks`."""
