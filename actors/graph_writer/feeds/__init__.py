"""What turns commits, agents' claims and the record into log records."""
