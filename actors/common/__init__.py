"""Vendor-neutral logic that more than one actor needs."""
