from typing import Literal

from pydantic import Field

from talkak.proto.config import Section


class SummarySettings(Section):
    """Summaries and phrases, which run your own agent CLI when you ask for one."""

    agent: Literal["auto", "claude", "codex"] = Field(
        default="auto", description="With `auto`, Claude Code, or Codex if that is not installed or not logged in."
    )
    claude_model: str = Field(default="haiku", min_length=1, description="The model for `claude -p`.")
    codex_model: str = Field(default="", description="The model for `codex exec`; empty picks a small one.")
    use_api_key: bool = Field(
        default=False, description="Let jobs use `ANTHROPIC_API_KEY` and `CODEX_API_KEY`, which are billed by use."
    )
    seconds: float = Field(default=90, gt=0, le=600, description="How long one job may run.")
