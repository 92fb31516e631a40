"""Agents' limits and context use, and the machine's load."""
