"""A project's facts: a timeline, a map around any of them, and their evidence."""

from functools import partial

from talkak.ui.desktop.desk import Desk
from talkak.ui.desktop.kit.page import View


def install(desk: Desk) -> None:
    def page() -> View:
        from talkak.ui.desktop.features.graph.page import GraphPage

        return GraphPage(desk)

    def dialog(name: str, **arguments: object) -> None:
        from talkak.ui.desktop.features.graph import dialogs

        getattr(dialogs, name)(desk, **arguments)

    desk.add_page("graph", "Graph", page, icon="share-network", keys="Mod+G", order=40)
    desk.add_command("graph.why", "Why is this line here?", partial(dialog, "ask_why"), menu="Go", icon="question")
    desk.add_command("graph.add", "Add a fact to the graph…", partial(dialog, "add_fact"), icon="plus")
