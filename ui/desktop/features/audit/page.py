"""What the gate and the risk rules make of the record. Each finding opens the reader at its entry."""

import time
from functools import partial
from typing import Any

from talkak.proto.errors import TalkakError
from talkak.proto.messages.audit import Audit, AuditedEntry, AuditRun
from talkak.proto.messages.record import Forgotten
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.page import View
from talkak.ui.desktop.kit.rows import ListRow, RowList
from talkak.ui.desktop.kit.theme import Tone
from talkak.ui.text import audit as words
from talkak.ui.text.moments import moment
from talkak.ui.text.values import counted, one_line

ICON = "clipboard-text"


class AuditPage(View):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__("Audit")
        self._api, self._has_findings, self._asked = api, False, 0
        self.findings = RowList()
        self._again = Button("Run again", self._run, icon="arrow-clockwise", small=True)
        self.tools.add(self._again)
        self.set_content((self.findings, 1))
        self.setFocusProxy(self.findings)
        self.findings.chosen.connect(self._read)
        api.bus.follow(Forgotten, lambda _: self._run(), owner=self)

    def open(self, **arguments: Any) -> None:
        # Coming back from the reader keeps the list and the place in it.
        if not self._has_findings and self._again.isEnabled():
            self._run()

    def _run(self) -> None:
        self._asked += 1
        self._again.setEnabled(False)
        self.subtitle.set("")
        self.findings.set_rows([])
        self.show_empty(ICON, "Reading your past sessions", "Nothing is executed.")
        self._api.bus.ask(AuditRun(), partial(self._show, self._asked), self._fail, owner=self)

    def _fail(self, error: TalkakError) -> None:
        self._has_findings = False
        self._again.setEnabled(True)
        self.show_error(error)

    def _show(self, asked: int, audit: Audit) -> None:
        if asked != self._asked:
            return
        held = [self._row(one, one.command, one.reason, "Held", "warning")._replace(mono=True) for one in audit.held]
        groups = {
            words.SENT_BACK: self._claims(audit, bounce=True),
            words.HELD: held[::-1],
            words.UNCONFIRMED: self._claims(audit, bounce=False),
        }
        rows: list[ListRow] = []
        for title, found in groups.items():
            rows += [ListRow(title, title, heading=True), *found] if found else []
        self.findings.set_rows([row._replace(key=str(number)) for number, row in enumerate(rows)])
        self.subtitle.set(" · ".join(words.totals(audit)) if audit.sessions else "")
        self._has_findings = bool(rows)
        self._again.setEnabled(True)
        if rows:
            self.show_content()
        elif audit.sessions:
            hint = f"In {counted(audit.sessions, 'session')}, no claim was in doubt and no command would have waited."
            self.show_empty(ICON, "No findings", hint)
        else:
            self.show_empty(ICON, "Nothing to audit yet", words.NO_SESSIONS)

    def _claims(self, audit: Audit, *, bounce: bool) -> list[ListRow]:
        return [
            self._row(reply, claim.claim, claim.reason, claim.verdict.capitalize(), "danger" if bounce else "muted")
            for reply, claim in words.claims(audit, bounce=bounce)
        ]

    def _row(self, entry: AuditedEntry, what: str, why: str, label: str, tone: Tone) -> ListRow:
        project = self._api.model.project_name(entry.project)
        meta = " · ".join(filter(None, (project, moment(entry.at, time.time()))))
        return ListRow("", one_line(what), one_line(why), meta, chips=[(label, tone)], value=entry, tip=why)

    def _read(self, row: ListRow) -> None:
        self._api.run("reader.open", session=row.value.session, entry=row.value.entry)
