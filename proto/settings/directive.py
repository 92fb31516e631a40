from pydantic import Field

from talkak.proto.config import Section


class DirectiveSettings(Section):
    """What agents are told at launch. `talkak directive` shows the text."""

    per_project = True

    enabled: bool = Field(default=True, description="Give agents the directive.")
    english: bool = Field(default=False, description="Ask agents to correct the English of your prompts.")
