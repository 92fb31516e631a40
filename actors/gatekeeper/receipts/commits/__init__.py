"""Weighs "committed" and "pushed" against the repo, or against what git printed."""
