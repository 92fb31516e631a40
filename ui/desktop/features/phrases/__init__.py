"""Natural English for rough text, and the notebook of corrections and terms."""

from talkak.ui.desktop.desk import Desk
from talkak.ui.desktop.kit.page import View


def install(desk: Desk) -> None:
    def panel() -> View:
        from talkak.ui.desktop.features.phrases.panel import PhrasePanel

        return PhrasePanel(desk)

    def notebook() -> View:
        from talkak.ui.desktop.features.phrases.notebook import NotebookPage

        return NotebookPage(desk)

    desk.add_panel("phrase", "Phrase in English", panel, icon="translate", keys="Mod+Alt+P", toolbar=True)
    desk.add_page("notebook", "Notebook", notebook, icon="notebook", order=60)
