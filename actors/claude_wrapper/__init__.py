"""Installs and heals what each launch of an agent in a pane is given."""
