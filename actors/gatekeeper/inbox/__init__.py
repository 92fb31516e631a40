"""What waits for the user, and how an answer reaches the agent."""
