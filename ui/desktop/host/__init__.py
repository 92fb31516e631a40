"""One machine that runs Talkak, as the window knows it: a connection, a model, and the health of its actors."""
