"""Follows the files of each tree, and keeps every version of them in a git store of Talkak's own."""
