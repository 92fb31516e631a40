"""Figures of how the work has been going, from the sums that the record keeps."""
