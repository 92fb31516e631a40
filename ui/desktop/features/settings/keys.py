"""Gives a command another key."""

from functools import partial

from talkak.proto import config
from talkak.proto.errors import TalkakError
from talkak.proto.settings.window import WindowSettings
from talkak.ui.desktop.commands import WindowCommand, assign_keys
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.settings.store import save
from talkak.ui.desktop.kit.dialogs import prompt
from talkak.ui.desktop.kit.picker import Picker
from talkak.ui.desktop.kit.rows import ListRow


def change_key(api: FeatureApi) -> None:
    listed = (command for command in api.commands if command.listed)
    rows = [ListRow(c.id, c.title, meta=api.commands.keys(c.id), value=partial(_ask, api, c)) for c in listed]
    Picker(api.window, "The command whose key is to change", rows)


def _ask(api: FeatureApi, command: WindowCommand) -> None:
    def keep(text: str) -> bool:
        try:
            chosen = config.load(api.home, WindowSettings).keys
            had, faults = (assign_keys(api.commands, keys)[1] for keys in (chosen, chosen | {command.id: text.strip()}))
            if new := [fault for fault in faults if fault not in had]:
                raise TalkakError(f"{new[0]}.")
            save(api.home, ("window", "keys", command.id), text.strip())
        except (TalkakError, OSError) as error:
            dialog.complain(error)
            return False
        return True

    hint = "Such as Mod+Alt+X. Empty for no key."
    dialog = prompt(api.window, f"The key for “{command.title}”", "Save", keep, api.commands.keys(command.id), hint)
