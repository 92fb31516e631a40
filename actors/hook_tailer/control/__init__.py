"""Acts on panes and for the user: sends prompts, resumes conversations and notifies."""
