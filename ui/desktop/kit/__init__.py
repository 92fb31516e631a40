"""The widgets that every view is made of, in the theme's colours. All text given to them is shown as plain text."""
