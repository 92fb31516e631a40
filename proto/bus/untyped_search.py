"""Search, asked without pydantic, which takes longer to load than all the rest of `talkak search` takes to run.

The actor validates the request as it does any other.
"""

import json
from collections.abc import Mapping
from contextlib import closing
from typing import Any, Literal

from talkak.proto.bus.requester import Requester
from talkak.proto.bus.select_loop import SelectLoop
from talkak.proto.errors import TalkakError, error_from_code
from talkak.proto.host.paths import Home

HitKind = Literal["prompt", "reply", "command", "edit", "read", "tool", "note", "commit", "node", "decision"]
SEARCH_ROUTE, SEARCH_ACTOR, SEARCH_SECONDS = "record.search", "transcript_scanner", 15


def search(home: Home, fields: Mapping[str, object]) -> list[dict[str, Any]]:
    """Takes the fields of a `Search`, and gives those of each `Hit`."""
    home.check_runtime()
    outcome: list[tuple[bytes, bytes] | TalkakError] = []
    frames = [SEARCH_ROUTE.encode(), json.dumps(fields, ensure_ascii=False).encode(errors="replace")]
    with closing(SelectLoop()) as loop, closing(Requester(loop, home, SEARCH_ACTOR)) as line:
        line.ask(frames, lambda *reply: outcome.append(reply), outcome.append, SEARCH_SECONDS)
        loop.run_until(lambda: outcome)
    if isinstance(outcome[0], TalkakError):
        raise outcome[0]
    status, reply = outcome[0][0], json.loads(outcome[0][1])
    if status != b"ok":
        raise error_from_code(reply["code"], reply["message"])
    return list(reply["hits"])
