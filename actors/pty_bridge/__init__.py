"""The tmux server, and the PTYs through which windows see its sessions."""
