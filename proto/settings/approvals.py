"""Which commands of an agent wait for approval, whatever the agent's own settings allow."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from talkak.proto.config import Section

Rule = Literal["force_push", "discard_work", "recursive_delete", "drop_data", "publish", "download_to_shell"]
Pattern = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
Folder = Annotated[str, StringConstraints(pattern=r"^(/|~/)")]


class Approvals(Section):
    per_project = True

    off: list[Rule] = Field(default=[], description="Built-in rules that do not apply.")
    hold: list[Pattern] = Field(default=[], description="More commands that wait, by their start. `*` is any text.")
    allow: list[Pattern] = Field(default=[], description="Whole commands that never wait. `*` is any text.")
    deletable: list[Folder] = Field(
        default=[], description="Folders outside the project whose contents may be deleted without asking."
    )
    wait_seconds: float = Field(
        default=86400, gt=0, le=6 * 86400, description="How long a hook holds a risky command before it is refused."
    )
