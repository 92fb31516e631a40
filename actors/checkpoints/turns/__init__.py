"""Each pane's turns, and which of a tree's changes each turn made."""
