"""No key is pressed in a dialog that the agent's folder does not describe."""

import asyncio

import pytest

from talkak.actors.gatekeeper.inbox.dialog_keys import DialogKeys
from talkak.actors.gatekeeper.inbox.open_items import OpenItem
from talkak.proto.errors import Refused
from talkak.proto.messages.inbox import Item


def test_the_question_of_a_claude_subagent_is_left_to_its_pane():
    item = Item.model_construct(id="i1", pane="p1", agent="claude", kind="question")
    with pytest.raises(Refused, match="Answer in pane p1"):
        asyncio.run(DialogKeys(None, OpenItem(item, "keys")).fill(["Yes"]))
