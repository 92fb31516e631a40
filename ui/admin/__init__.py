"""Works on Talkak's own processes and files, as these jobs must work while the actors are down."""
