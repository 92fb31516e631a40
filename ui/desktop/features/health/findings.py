"""What `talkak doctor` finds."""

from talkak.proto.client import Client
from talkak.proto.errors import TalkakError
from talkak.proto.messages.actor import Finding
from talkak.ui.admin import doctor
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.labels import Icon, Label, Text
from talkak.ui.desktop.kit.layout import STRETCH, Box, column, row
from talkak.ui.text.values import counted


class DoctorFindings(Box):
    def __init__(self, api: FeatureApi) -> None:
        super().__init__(gap=6, pad=12)
        self._api = api
        self._summary, self._found = Label(tone="muted"), column(gap=6)
        self._again = Button("Check again", self.examine, small=True)
        self.add(row(Label("Doctor", "strong"), (self._summary, 1), self._again), self._found, STRETCH)

    def examine(self) -> None:
        def run() -> list[Finding]:
            with Client(self._api.bus.home) as client:
                return list(doctor.examine(client))

        if self._again.isEnabled():
            self._again.setEnabled(False)
            self._summary.set("Checking…")
            self._api.bus.in_thread(run, self._show, self._failed)

    def _failed(self, error: TalkakError) -> None:
        self._again.setEnabled(True)
        self._summary.set(str(error))

    def _show(self, findings: list[Finding]) -> None:
        faults = sorted((finding for finding in findings if finding.level != "ok"), key=lambda finding: finding.level)
        self._again.setEnabled(True)
        self._summary.set(f"{counted(len(faults), 'problem')} in {counted(len(findings), 'check')}")
        self._found.replace(*map(_line, faults))


def _line(finding: Finding) -> Box:
    icon = Icon("x-circle-fill", "danger") if finding.level == "error" else Icon("warning-fill", "warning")
    return row(icon, (Text(f"{finding.subject}: {finding.detail} {finding.remedy}".strip()), 1))
