"""The audit page, which is offered once, when the first import has brought in past sessions."""

import time

from talkak.proto.messages.record import Import, ImportGet, ImportProgress, RecordGrew, SessionList, Sessions
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.page import View

OFFERED = "audit/offered"
OFFER = "Your past sessions are imported. See which claims did not hold, and what would have waited for you."
PAST_SECONDS = 3600  # a session that began since then may be one that the user is watching


def install(api: FeatureApi) -> None:
    def page() -> View:
        from talkak.ui.desktop.features.audit.page import AuditPage

        api.memory.setValue(OFFERED, True)
        return AuditPage(api)

    def look(progress: Import) -> None:
        if progress.done >= progress.total and not api.memory.contains(OFFERED):
            api.bus.ask(SessionList(until=time.time() - PAST_SECONDS, limit=1), offer, lambda _: None, owner=api)

    def offer(found: Sessions) -> None:
        if found.sessions and not api.memory.contains(OFFERED):
            api.memory.setValue(OFFERED, True)
            api.toast(OFFER, action=("Open the audit", lambda: api.run("audit.open")))

    def progress() -> ImportGet | None:
        return None if api.memory.contains(OFFERED) else ImportGet()

    api.add_page("audit", "Audit", page, icon="clipboard-text", order=80)
    api.bus.live(api, progress, look, on=[ImportProgress, RecordGrew], pace=1)
