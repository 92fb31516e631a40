"""A card for each turn, from the agent's own block or derived from what it did."""
