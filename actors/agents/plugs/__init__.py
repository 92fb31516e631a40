"""What features add to agents in panes. Each module here may define any of these; none applies to a headless run.

`ANSWERS: dict[str, str]`
    Hook event -> `sh` code that prints the hook's answer. It runs once the event is spooled, with the event's JSON in
    `$payload` and on standard input. `$PYTHON` is Talkak's interpreter, `$PACKAGE` its folder and `$DATA` the data
    folder. Only SessionStart, whose answers are plain text, may have more than one.
`arguments(launch) -> list[str]`
    Flags that go before the user's own.
`settings(launch, theirs) -> dict`
    For Claude Code: keys to lay over `theirs`, the content of the user's own `--settings`.
`directive(launch) -> str`
    Text for the agent's instructions.

The functions run at each launch, while the user waits and perhaps with Talkak down: keep their imports light.
"""

import importlib
import os
from typing import Any, NamedTuple

from talkak.proto.paths import Home


class Launch(NamedTuple):
    agent: str
    arguments: list[str]  # the user's own
    home: Home
    project: str  # its id
    pane: str


def provided(name: str) -> list[Any]:
    """What each plug defines under `name`."""
    stems = sorted(file[:-3] for file in os.listdir(__path__[0]) if file.endswith(".py") and file != "__init__.py")  # noqa: PTH208
    modules = (importlib.import_module(f"{__name__}.{stem}") for stem in stems)
    return [getattr(module, name) for module in modules if hasattr(module, name)]
