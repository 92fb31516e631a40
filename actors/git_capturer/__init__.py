"""Turns the commits of granted repos into change nodes."""
