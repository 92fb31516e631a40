"""The record's tables, its index and its one writing connection."""
