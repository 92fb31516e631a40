"""Tells the user how things stand: cards, summaries, gauges and the brief."""
