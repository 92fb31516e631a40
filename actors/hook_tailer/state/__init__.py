"""The state of each pane: its model, its transitions, and the watches that feed them."""
