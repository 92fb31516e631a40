"""The `talkak` command."""
