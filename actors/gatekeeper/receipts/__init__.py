"""The honesty gate: finds the claims in a final reply, checks them against what ran, and keeps the receipts."""
