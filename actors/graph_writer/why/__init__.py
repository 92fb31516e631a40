"""Where a line came from: git names the commit, and the record the session and the prompt."""
