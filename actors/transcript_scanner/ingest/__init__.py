"""Finds transcripts, and reads them into the record."""
