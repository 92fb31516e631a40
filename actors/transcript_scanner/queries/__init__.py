"""Reads sessions, entries and token counts from the record."""
