"""The pages, the projects and their panes, each with its state."""
