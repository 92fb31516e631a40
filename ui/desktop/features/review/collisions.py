"""Every file that two agents or tasks have both changed."""

from talkak.proto.messages.tasks import (
    Collision,
    CollisionList,
    Collisions,
    CollisionsChanged,
)
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.labels import Chip, Label, Text
from talkak.ui.desktop.kit.layout import STRETCH, BorderedBox, Scroll, column, row
from talkak.ui.desktop.kit.page import PAD, View
from talkak.ui.text.reviews import collision_verdict

MAX_COLLISIONS_DRAWN = 50


class CollisionsPanel(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Collisions")
        self._api, self._collisions = api, column()
        self.set_content((Scroll(column(self._collisions, STRETCH, pad=PAD)), 1))
        api.bus.live(self, CollisionList, self._show_collisions, self.show_error, on=[CollisionsChanged])

    def _show_collisions(self, found: Collisions) -> None:
        cards = [self._collision(collision) for collision in found.collisions[:MAX_COLLISIONS_DRAWN]]
        more = len(found.collisions) - len(cards)
        self._collisions.replace(
            *cards,
            None if cards else Text("No two live agents have changed the same file.", tone="muted"),
            Text(f"`talkak collisions` lists {more} more.", tone="muted") if more else None,
        )
        self.show_content()

    def _collision(self, collision: Collision) -> BorderedBox:
        def link(pane: str) -> Chip:
            return Chip(
                self._api.model.pane_title(pane), icon="terminal", on_click=lambda: self._api.navigator.show_pane(pane)
            )

        verdict = Chip(
            collision_verdict(collision, self._api.model.pane_title),
            "muted" if collision.conflict is False else "danger",
        )
        return BorderedBox(
            row((Label(collision.path, "mono", path=True), 1), verdict), row(*map(link, collision.panes), STRETCH)
        )
