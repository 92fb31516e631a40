from pydantic import Field

from talkak.proto.config import Section


class TerminalSettings(Section):
    """How panes look and behave."""

    font: str = Field(default="", description="A fixed-width font family. By default the window's own.")
    font_size: int = Field(default=13, ge=6, le=72, description="In pixels, before the screen's scale.")
    history_lines: int = Field(
        default=10_000, ge=0, le=50_000, description="Lines kept above the screen, in panes opened from now on."
    )
    editor: list[str] = Field(
        default=[],
        description='Opens a clicked `file:line`, as in `["code", "--goto", "{file}:{line}:{column}"]`. '
        "By default a known desktop editor on PATH, or else `$VISUAL`, `$EDITOR` or `vi` in a new pane.",
    )
    option_as_alt: bool = Field(default=False, description="On macOS, Option is Alt and types no special characters.")
