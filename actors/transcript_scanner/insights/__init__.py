"""Figures for the pulse, from the sums that the record keeps."""
