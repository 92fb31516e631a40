"""A made-up agent with a plugin, events of its own, and no part but `launch` and `hooks`.

Tests link this folder into `actors/agents` of a second installation.
"""

from talkak.actors.agents.manifest import Parts, Vendor

VENDOR = Vendor(
    id="parrot",
    name="Parrot",
    install="npm install -g parrot",
    prompt_flags=("--say",),
    parts=Parts(launch="launch", hooks="hooks"),
)
