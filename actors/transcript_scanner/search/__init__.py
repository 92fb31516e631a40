"""Finds, ranks and quotes the entries that match a query."""
