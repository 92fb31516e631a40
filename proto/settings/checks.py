from pydantic import Field

from talkak.proto.config import Section

MAX_COMMAND_CHARACTERS = 10_000


class CheckSettings(Section):
    """The project's check, which `talkak check` and a merge run."""

    per_project = True

    command: str = Field(
        default="",
        max_length=MAX_COMMAND_CHARACTERS,
        pattern=r"^[^\x00]*$",
        description="A bash command that passes only if the project is in order, such as `pytest -q`.",
    )
    timeout_seconds: float = Field(
        default=1800, gt=0, le=86_400, description="A check that takes longer is stopped, and is no pass."
    )
