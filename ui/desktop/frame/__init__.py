"""The window itself, which puts all other parts together."""
