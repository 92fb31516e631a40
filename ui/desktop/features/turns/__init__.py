"""Undo and redo of a pane's turns. `turn.undo` takes `pane`, `turn` and `file`; by default the current pane's last."""

from talkak.proto.errors import NotFound
from talkak.ui.desktop.feature_api import FeatureApi


def install(api: FeatureApi) -> None:
    def chosen(pane: str | None) -> str:
        if not (found := pane or (api.place.pane and api.place.pane.id)):
            raise NotFound("A turn belongs to a pane. Open one first.")
        return found

    def undo(pane: str | None = None, turn: int | None = None, file: str | None = None) -> None:
        from talkak.ui.desktop.features.turns.dialogs import offer_undo

        offer_undo(api, chosen(pane), turn, file)

    def redo(pane: str | None = None) -> None:
        from talkak.ui.desktop.features.turns.dialogs import offer_redo

        offer_redo(api, chosen(pane))

    api.add_command("turn.undo", "Undo the agent's last turn…", undo, (), "Pane", "arrow-u-up-left")
    api.add_command("turn.redo", "Redo what was undone…", redo, (), "Pane", "arrow-u-up-right")
