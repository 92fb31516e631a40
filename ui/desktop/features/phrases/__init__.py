"""Natural English for rough text, and the notebook of corrections and terms."""

from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.page import View


def install(api: FeatureApi) -> None:
    def panel() -> View:
        from talkak.ui.desktop.features.phrases.panel import PhrasePanel

        return PhrasePanel(api)

    def notebook() -> View:
        from talkak.ui.desktop.features.phrases.notebook import NotebookPage

        return NotebookPage(api)

    api.add_panel("phrase", "Phrase in English", panel, icon="translate", keys="Mod+Alt+P")
    api.add_page("notebook", "Notebook", notebook, icon="notebook", order=60)
