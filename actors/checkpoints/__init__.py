"""Keeps the content of working trees over time, and takes back what a turn changed."""
