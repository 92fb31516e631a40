"""Where the user is: the current project and pane, and the open page and panel."""
