"""The program that a waiting hook runs, and the socket on which it reaches the gatekeeper."""
