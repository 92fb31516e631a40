from pydantic import Field

from talkak.proto.config import Section


class CheckpointSettings(Section):
    """What is kept of working trees, for undo and receipts."""

    per_project = True

    keep_days: float = Field(default=30, gt=0, le=36_500, description="How long a turn can be undone.")
    max_gb: float = Field(default=5, gt=0, le=1e6, description="A project's store. Past it, the oldest turns go.")
    file_mb: float = Field(default=10, gt=0, le=2000, description="A larger file is kept by its hash only.")
