"""Answers in the pane itself, where no hook waits: by keys in the agent's dialog, or by a prompt."""

import asyncio
import time
from collections.abc import Callable, Sequence
from functools import partial

from talkak.actors.agents.dialogs import Dialogs, LastingDialogs, QuestionDialogs, squeezed
from talkak.actors.agents.manifest import vendor
from talkak.actors.common.masking import mask
from talkak.actors.gatekeeper.inbox.open_items import OpenItem
from talkak.actors.runtime.actor import Actor
from talkak.proto.errors import Refused
from talkak.proto.messages.status import PaneSend
from talkak.proto.messages.terminal import TerminalKeys, TerminalPaste, TerminalRead

PAUSE_SECONDS, TRIES = 0.05, 120
TRIES_AT_OWN_SIZE = 10  # a small pane cuts a dialog short
YOUNG_SECONDS, DEAF_SECONDS = 5, 0.5


class DialogKeys:
    """Answers one item. Each key is pressed only after the screen has shown the dialog that it is meant for."""

    def __init__(self, actor: Actor, entry: OpenItem) -> None:
        self._actor, self._item, self._since = actor, entry.item, entry.since
        self._roomy = False

    @property
    def _dialogs(self) -> Dialogs:
        if not (dialogs := vendor(self._item.agent).dialogs):
            raise self._no_keys()
        return dialogs

    def _no_keys(self) -> Refused:
        return Refused(f"Talkak cannot press the keys for {self._item.id}. Answer in pane {self._item.pane}.")

    async def accept(self) -> None:
        await self._ready()
        await self._press(self._dialogs.ACCEPT)
        await self._until_closed()

    async def accept_always(self) -> None:
        screen, dialogs = await self._ready(), self._dialogs
        keys, words = dialogs.lasting_choice(screen) if isinstance(dialogs, LastingDialogs) else ([], "")
        if squeezed(mask(words)) != squeezed(self._item.always):
            raise self._no_keys()
        await self._press(keys)
        await self._until_closed()

    async def refuse(self, reason: str) -> bool:
        """Returns whether the dialog took the reason too."""
        keys = self._dialogs.keys_to_explain(await self._ready())
        await (self._write(keys, reason) if keys else self._press(self._dialogs.REFUSE))
        await self._until_closed()
        return bool(keys)

    async def fill(self, answers: Sequence[str]) -> None:
        if not isinstance(dialogs := self._dialogs, QuestionDialogs):
            raise self._no_keys()
        await self._ready()
        for index, (question, answer) in enumerate(zip(self._item.questions, answers, strict=True)):
            screen = await self._until(partial(self._shows_question, dialogs, index))
            labels = [option.label for option in question.options]
            if answer in labels:
                await self._press(dialogs.keys_to_choose(labels.index(answer)))
            else:
                await self._write(dialogs.keys_to_write(len(labels), screen), answer)
        await self._until_closed()

    async def prompt(self, text: str) -> None:
        """The pane's state follows its dialog by a moment, and until then a prompt is refused."""
        for tries_left in reversed(range(10)):
            try:
                await self._actor.call(PaneSend(pane=self._item.pane, text=text))
                return
            except Refused:
                if not tries_left:
                    raise
                await asyncio.sleep(4 * PAUSE_SECONDS)

    async def _ready(self) -> str:
        """An agent ignores keys in a dialog that has only just opened."""
        if time.time() - self._since < YOUNG_SECONDS:
            await self._until(self._shows_item)
            await asyncio.sleep(DEAF_SECONDS)
        return await self._until(self._shows_item)

    def _shows_item(self, screen: str) -> bool:
        return self._dialogs.is_open(self._item, screen) and self._dialogs.is_about(self._item, screen)

    def _shows_question(self, dialogs: QuestionDialogs, index: int, screen: str) -> bool:
        return self._shows_item(screen) and dialogs.question_shown(screen) == index

    async def _write(self, keys: list[str], text: str) -> None:
        """An early Enter would choose another row, or lose the text. So each step must show on the screen first."""
        pane = self._item.pane
        for step in [*(TerminalKeys(pane=pane, keys=[key]) for key in keys), TerminalPaste(pane=pane, text=text)]:
            before = await self._until(self._shows_item)
            await self._actor.call(step)
            await self._until(partial(self._has_moved, before), may_resize=False)
        await self._press(["Enter"])

    def _has_moved(self, before: str, screen: str) -> bool:
        return self._shows_item(screen) and self._dialogs.choices(screen) != self._dialogs.choices(before)

    async def _until_closed(self) -> None:
        await self._until(lambda screen: not self._shows_item(screen), may_resize=False)

    async def _press(self, keys: list[str]) -> None:
        await self._actor.call(TerminalKeys(pane=self._item.pane, keys=keys))

    async def _until(self, expected: Callable[[str], bool], *, may_resize: bool = True) -> str:
        for tries in range(TRIES):
            self._roomy |= may_resize and tries == TRIES_AT_OWN_SIZE
            screen = (await self._actor.call(TerminalRead(pane=self._item.pane, roomy=self._roomy))).text
            if expected(screen):
                return screen
            await asyncio.sleep(PAUSE_SECONDS)
        raise Refused(f"Pane {self._item.pane} does not show the dialog of {self._item.id} as expected. Answer there.")
