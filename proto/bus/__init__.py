"""Sockets, requests and events, on any event loop."""
