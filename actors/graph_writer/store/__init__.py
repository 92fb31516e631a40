"""A graph on disk: the log, the index made from it, and the validator in front of both."""
