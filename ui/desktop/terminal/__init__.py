"""The terminal widget: bytes from pty_bridge, emulated by libghostty-vt and drawn with QPainter."""
