"""Limits and context use, from what agents tell by themselves: no login is read and no endpoint is called."""

import asyncio
import contextlib
import time
from pathlib import Path

from talkak.actors.agents.manifest import vendors
from talkak.actors.agents.quota import FIVE_HOURS, WEEK, Allowance, GaugeReading, RecordedQuota, ReportedQuota
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.database import transaction
from talkak.actors.runtime.sync_task import SyncTask
from talkak.actors.runtime.watcher import Watcher
from talkak.actors.summary_runner.gauges.forecast import forecast
from talkak.actors.summary_runner.store import SummaryStore
from talkak.proto.errors import TalkakError
from talkak.proto.messages.gauges import Context, Gauges, GaugesChanged, Limit, LimitList
from talkak.proto.messages.record import RecordGrew, SessionList
from talkak.proto.messages.status import PaneState
from talkak.proto.messages.usage import UsageGet

PAUSE_SECONDS = 0.5  # between two looks at the transcripts while agents are busy


class GaugeKeeper:
    def __init__(self, actor: Actor, store: SummaryStore) -> None:
        self._actor, self._store, self._database = actor, store, store.database
        self._quotas = {vendor.id: quota for vendor in vendors() if (quota := vendor.quota)}
        self._reported = {agent: quota for agent, quota in self._quotas.items() if isinstance(quota, ReportedQuota)}
        self._recorded = {agent: quota for agent, quota in self._quotas.items() if isinstance(quota, RecordedQuota)}
        self._folders = {agent: actor.home.runtime / quota.REPORT_FOLDER for agent, quota in self._reported.items()}
        self._seen: dict[str, dict[str, tuple[str, int, float]]] = {}  # by agent, then by pane or session
        self._transcripts = SyncTask(actor, "reading limits", self._read_transcripts)
        watcher = Watcher(actor)
        for folder in self._folders.values():
            folder.mkdir(mode=0o700, exist_ok=True)
            watcher.watch(folder, lambda _: self._read_reports())
        actor.after(0, self._read_reports)
        actor.follow(RecordGrew, self._transcripts.wake, self._transcripts.wake)
        # Limits can be written after a turn's last entry, or with no entry at all, as when one is reached.
        actor.follow(PaneState, lambda status: self._transcripts.wake() if status.agent in self._recorded else None)

    async def gauges(self, request: LimitList) -> Gauges:
        self._read_reports()
        now = time.time()
        limits = [limit for agent in self._quotas for limit in self._limits(agent, now)]
        if request.local_tokens:
            limits = await asyncio.gather(*(self._with_local_tokens(limit, now) for limit in limits))
        rows = self._database.execute("SELECT context FROM contexts WHERE context IS NOT NULL")
        return Gauges(limits=limits, contexts=[Context.model_validate_json(text) for (text,) in rows])

    def keep_only(self, panes: set[str]) -> None:
        known = {pane for (pane,) in self._database.execute("SELECT pane FROM contexts")}
        self._database.executemany("DELETE FROM contexts WHERE pane = ?", [(pane,) for pane in known - panes])
        for path in (path for folder in self._folders.values() for path in folder.glob("*.launch")):
            # A newer file may belong to a pane that is newer than the list.
            if path.stem not in panes and path.stat().st_mtime < time.time() - 60:
                path.unlink()

    def _read_reports(self) -> None:
        for agent, folder in self._folders.items():
            for path in folder.glob("*.reading"):
                path.replace(path.with_suffix(".taken"))  # so that removing it cannot remove a newer one
            for path in folder.glob("*.taken"):
                if reading := self._reported[agent].read_report(path.read_bytes(), path.stat().st_mtime):
                    self._keep(agent, path.stem, reading, path.stat().st_mtime)
                path.unlink()

    async def _read_transcripts(self) -> None:
        for agent, quota in self._recorded.items():
            sessions = (await self._actor.call(SessionList(agent=agent, limit=60))).sessions
            seen, self._seen[agent] = self._seen.get(agent, {}), {}
            # Oldest first, so that a pane ends up with its newest session.
            newest = {(s.pane if s.pane and not s.headless else s.session): s for s in reversed(sessions)}
            for key, session in newest.items():
                with contextlib.suppress(OSError):
                    path = Path(session.transcript)
                    state = self._seen[agent][key] = (session.transcript, path.stat().st_size, session.ended_at)
                    if seen.get(key) != state and (reading := quota.read_transcript(path, session.session)):
                        self._keep(agent, key if key == session.pane else None, reading, session.ended_at)
        await asyncio.sleep(PAUSE_SECONDS)

    def _keep(self, agent: str, pane: str | None, reading: GaugeReading, at: float) -> None:
        before = self._database.execute("SELECT mark, context FROM contexts WHERE pane = ?", (pane,)).fetchone()
        repeated = bool(reading.mark) and before and before[0] == reading.mark
        context = None
        if pane and reading.context_percent is not None:
            used = {"used_percent": round(reading.context_percent, 2), "window_tokens": reading.context_tokens}
            context = Context.model_validate({"pane": pane, "session": reading.session, "seen_at": at} | used)
        with transaction(self._database):
            for allowance in () if repeated else reading.allowances:
                self._add(agent, allowance)
            if pane:
                row = (pane, reading.mark, context and context.model_dump_json())
                self._database.execute("REPLACE INTO contexts VALUES (?, ?, ?)", row)
        self._actor.publish(GaugesChanged())

    def _add(self, agent: str, new: Allowance) -> None:
        key = (agent, new.window_seconds)
        # One reading for each hundredth of the window is enough for a rate: the newest takes the place of the rest.
        slot = new.at - new.at % (new.window_seconds / 100)
        self._database.execute(
            "DELETE FROM allowances WHERE agent = ? AND window_seconds = ? AND (at >= ? AND at < ? OR at < ?)",
            (*key, slot, new.at, new.at - new.window_seconds),
        )
        row = (*key, new.at, new.used_percent, new.resets_at)
        self._database.execute("REPLACE INTO allowances VALUES (?, ?, ?, ?, ?)", row)

    def _limits(self, agent: str, now: float) -> list[Limit]:
        query = "SELECT window_seconds, used_percent, resets_at, at FROM allowances WHERE agent = ? ORDER BY at"
        readings = [Allowance(*row) for row in self._database.execute(query, (agent,))]
        # A plan may have other windows than the usual two; the newest reading says which.
        windows = {r.window_seconds for r in readings if r.at == readings[-1].at} | {FIVE_HOURS, WEEK}
        return [forecast(agent, w, [r for r in readings if r.window_seconds == w], now) for w in sorted(windows)]

    async def _with_local_tokens(self, limit: Limit, now: float) -> Limit:
        if limit.used_percent is not None:
            return limit
        try:
            usage = await self._actor.call(UsageGet(agent=limit.agent, since=now - limit.window_seconds), seconds=2)
        except TalkakError:
            return limit
        return limit.model_copy(update={"local_tokens": sum(usage.totals.model_dump().values())})
