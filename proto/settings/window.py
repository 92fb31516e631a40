"""How the window looks, and its keys."""

from typing import Literal

from pydantic import Field

from talkak.proto.config import Section


class WindowSettings(Section):
    theme: Literal["system", "dark", "light"] = Field(default="system", description="`system` follows the desktop.")
    font: str = Field(default="", description="The font outside terminals. By default Inter, or else the desktop's.")
    font_size: int = Field(default=13, ge=9, le=24, description="Its size in pixels.")
    keys: dict[str, str | list[str]] = Field(
        default={},
        description='Shortcuts by command id, as `"pane.zoom" = "Mod+Z"`. They replace the default; `[]` unbinds.',
    )
