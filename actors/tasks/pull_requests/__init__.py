"""Pull requests of tasks, through the `gh` and the login of the user."""
