"""Takes back changes, and keeps what others changed since."""
