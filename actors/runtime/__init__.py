"""What every actor runs on: the event loop, sockets, file events and stores."""
