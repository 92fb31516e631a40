"""One module for each subject. `talkak.ui.cli.main` imports only the one that was asked for."""
