"""Summaries and phrases, each from one run of the user's own agent CLI."""
