"""Which files a run ran on, which of them matter, and what differs from them now."""
