"""Forwards every event to whoever subscribed, and restarts actors that hang."""
