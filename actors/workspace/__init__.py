"""Projects, grants, panes and layouts."""
