"""The one validator and writer of the graph."""
