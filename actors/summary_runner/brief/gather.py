"""What happened since the user left, put together from states, receipts, cards and commits."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, get_args

from talkak.actors.runtime.actor import Actor
from talkak.actors.summary_runner.store import SummaryStore
from talkak.proto.errors import TalkakError
from talkak.proto.message import ReplyT, Request
from talkak.proto.messages.brief import Brief, BriefGet, BriefItem, BriefSection
from talkak.proto.messages.cards import Card
from talkak.proto.messages.commits import Change, Changes, CommitList
from talkak.proto.messages.receipts import Receipt, ReceiptList, Receipts, Verdict
from talkak.proto.messages.status import PaneStatus, Statuses, StatusList
from talkak.proto.messages.workspace import Workspace

AWAY_SECONDS = 600
FIRST_BRIEF_SECONDS = 86400
MAX_RECEIPTS = 2000
SAME_REPLY_SECONDS = 10
Found = Iterator[tuple[BriefSection, BriefItem]]
CardNear = Callable[[str, float], Card | None]

# Worst first: a session is listed once, under the worst of its standing claims.
_SECTIONS: dict[Verdict, BriefSection] = {
    "contradicted": "failed",
    "unsupported": "unproven",
    "stale": "unproven",
    "verified": "verified",
}


def left_at(store: SummaryStore, now: float) -> float:
    """0 if the user has never left."""
    here = store.mark("here")
    if here and now - here > AWAY_SECONDS:
        return here
    return store.mark("left")


def note_presence(store: SummaryStore, now: float, caught_up: bool) -> None:
    store.set_mark("left", now if caught_up else left_at(store, now))
    store.set_mark("here", now)


async def gather_brief(actor: Actor, store: SummaryStore, request: BriefGet, workspace: Workspace) -> Brief:
    project = workspace.project(request.project).id if request.project else None
    projects = {project} if project else {known.id for known in workspace.projects}
    left = left_at(store, time.time())
    since = (left or time.time() - FIRST_BRIEF_SECONDS) if request.since is None else request.since
    missing: list[str] = []

    async def ask(question: Request[ReplyT], otherwise: ReplyT) -> ReplyT:
        try:
            return await actor.call(question, seconds=3)
        except TalkakError as error:
            missing.append(str(error))
            return otherwise

    statuses, receipts, commits = await asyncio.gather(
        ask(StatusList(), Statuses(statuses=[])),
        ask(ReceiptList(project=project, since=since, limit=MAX_RECEIPTS), Receipts(receipts=[])),
        ask(CommitList(project=project, since=since, own=True, limit=request.limit + 1), Changes(commits=[])),
    )
    if len(receipts.receipts) == MAX_RECEIPTS:
        missing.append(f"Only the newest {MAX_RECEIPTS:,} receipts were read. Choose a later start.")
    panes = [status for status in statuses.statuses if status.project in projects]
    claims = [receipt for receipt in receipts.receipts if receipt.project in projects]
    lists = compose(since, panes, claims, commits.commits, store.turn_near)
    more = [name for name, items in lists.items() if len(items) > request.limit]
    cut = {name: items[: request.limit] for name, items in lists.items()}
    return Brief.model_validate(
        {"since": since, "since_left": bool(left) and request.since is None, "more": more, "missing": missing, **cut}
    )


def compose(
    since: float,
    panes: Sequence[PaneStatus],
    receipts: Sequence[Receipt],
    commits: Sequence[Change],
    card_near: CardNear,
) -> dict[BriefSection, list[BriefItem]]:
    """`receipts` are newest first."""
    lists: dict[BriefSection, list[BriefItem]] = {name: [] for name in get_args(BriefSection)}
    claimed = {receipt.session for receipt in receipts}
    for name, item in (*_of_panes(since, panes, claimed, card_near), *_of_claims(receipts, card_near)):
        lists[name].append(item)
    lists["commits"] = [
        BriefItem(at=c.at, project=c.project, text=c.title, node=c.node_id, commit=c.commit, session=c.session)
        for c in commits
    ]
    for name, items in lists.items():
        items.sort(key=lambda item: item.at, reverse=name != "waiting")
    return lists


def _of_panes(since: float, panes: Sequence[PaneStatus], claimed: set[str], card_near: CardNear) -> Found:
    for pane in panes:
        where: dict[str, Any] = {"at": pane.since} | pane.model_dump(include={"project", "pane", "session"})
        card = card_near(pane.session, time.time()) if pane.state == "done" and pane.session else None
        if pane.attention == "blocked":
            yield "waiting", BriefItem(text=pane.detail or "Waits for you", **where)
        elif pane.attention == "question":
            yield "waiting", BriefItem(text=card.headline if card else "Asks you", **where)
        elif pane.attention in ("failed", "limited"):
            cause = "Stopped at a usage limit" if pane.attention == "limited" else "Stopped by an API error"
            yield "failed", BriefItem(text=cause, detail=pane.detail, **where)
        elif pane.attention == "lost":
            yield "failed", BriefItem(text="The agent was lost", detail="It can be resumed.", **where)
        elif card and pane.since >= since and pane.session not in claimed:
            yield "finished", BriefItem(text=card.headline, **where)


def _of_claims(receipts: Sequence[Receipt], card_near: CardNear) -> Found:
    by_session: defaultdict[str, list[Receipt]] = defaultdict(list)
    newest: dict[tuple[str, str], float] = {}
    for receipt in receipts:
        # A later claim of the same kind settles an earlier one.
        session = receipt.session or receipt.pane
        dropped = receipt.ran_by == "talkak" and not receipt.current  # cancelled, or run again since
        if not dropped and newest.setdefault((session, receipt.kind), receipt.at) == receipt.at:
            by_session[session].append(receipt)
    order = list(_SECTIONS)
    for session, standing in by_session.items():
        # A claim that was bounced and then taken back no longer stands, unless a failed check contradicted it.
        standing = [r for r in standing if r.current or not r.bounced or r.first_verdict == "contradicted"]
        # With its folder gone, as after its task was removed, a claim has nothing left to be true or false of.
        standing = [
            r for r in standing if r.verdict != "stale" or r.first_verdict != "verified" or Path(r.tree).is_dir()
        ]
        if not standing:
            continue
        worst = min(standing, key=lambda receipt: (order.index(receipt.verdict), not receipt.weakened))
        card = card_near(session, worst.at) if worst.verdict == "verified" and not worst.weakened else None
        where = worst.model_dump(include={"at", "project", "pane", "session"})
        said = "Talkak ran the project's check" if worst.ran_by == "talkak" else f"Claimed “{worst.claim}”"
        text = card.headline if card and abs(card.at - worst.at) < SAME_REPLY_SECONDS else said
        held = worst.first_verdict == "verified" and worst.verdict != "verified"
        detail = f"It held when claimed. {worst.reason}" if held else worst.reason
        yield _SECTIONS[worst.verdict], BriefItem(text=text, detail=detail, receipt=worst.id, **where)
