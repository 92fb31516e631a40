"""Installs and heals what each launch of `claude` or `codex` in a pane is given."""
