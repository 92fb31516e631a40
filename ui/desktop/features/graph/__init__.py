"""A project's facts: a timeline, a map around any of them, and their evidence."""

from functools import partial

from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.page import View


def install(api: FeatureApi) -> None:
    def page() -> View:
        from talkak.ui.desktop.features.graph.page import GraphPage

        return GraphPage(api)

    def dialog(name: str, **arguments: object) -> None:
        from talkak.ui.desktop.features.graph import dialogs

        getattr(dialogs, name)(api, **arguments)

    api.add_page("graph", "Graph", page, icon="share-network", keys="Mod+G", order=40)
    api.add_command("graph.why", "Why is this line here?", partial(dialog, "ask_why"), menu="Go", icon="question")
    api.add_command("graph.add", "Add a fact to the graph…", partial(dialog, "add_fact"), icon="plus")
