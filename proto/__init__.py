"""What every process shares: messages, the wire, the bus client, paths and settings."""
