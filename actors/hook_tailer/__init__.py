"""Turns hooks and the other signals of agents into activity, and one state for each pane."""
