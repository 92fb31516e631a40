"""A project's panes: where each one lies, its frame, and dragging them about."""
