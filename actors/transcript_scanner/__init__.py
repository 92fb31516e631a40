"""The record: transcripts read into SQLite, and search and usage over them."""
