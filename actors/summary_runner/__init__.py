"""Cards, one-shot jobs, the notebook, gauges, system pulse and the brief."""
