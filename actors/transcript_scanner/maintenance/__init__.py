"""Erases, repairs, masks again and checks the record."""
