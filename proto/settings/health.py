from pydantic import Field

from talkak.proto.config import Section


class HealthSettings(Section):
    """How actors that hang are found."""

    check_seconds: float = Field(default=15, ge=0.2, le=3600, description="How often each actor is asked for a sign.")
