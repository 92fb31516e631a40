"""Reads the hook spool, and keeps the log of activity."""
