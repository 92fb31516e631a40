"""Merges a task into its base. `building` makes the commit, `moving` puts the base on it, and `merge` runs both."""
