"""In: replies, readings of limits, and requests. Out: `card.*` and `gauge.changed`. Owns summaries.sqlite.

A crash ends the jobs that run, with their processes. Cards are made again from the last reply that has one.
"""

import contextlib
import time
from collections.abc import Awaitable, Callable
from functools import cache

from talkak.actors.common.remasking import remask_models
from talkak.actors.runtime.actor import Actor
from talkak.actors.runtime.erasures import Erased, follow_erasures
from talkak.actors.runtime.workspace_mirror import WorkspaceMirror
from talkak.actors.summary_runner.brief.gather import gather_brief, note_presence
from talkak.actors.summary_runner.cards.from_replies import CardMaker
from talkak.actors.summary_runner.directive_requests import check_directives, describe_directive
from talkak.actors.summary_runner.gauges.limits import GaugeKeeper
from talkak.actors.summary_runner.jobs.phrases import phrase, put_in_pane
from talkak.actors.summary_runner.jobs.runner import Jobs
from talkak.actors.summary_runner.jobs.summaries import summarize
from talkak.actors.summary_runner.store import SummaryStore
from talkak.proto.errors import NotFound, Unavailable
from talkak.proto.message import Done
from talkak.proto.messages import cards as m
from talkak.proto.messages.actor import Backlog, CatchUp
from talkak.proto.messages.brief import Brief, BriefGet, Present
from talkak.proto.messages.gauges import LimitList, Load, LoadSample


def start(actor: Actor) -> None:
    store = SummaryStore(actor.store / "summaries.sqlite")
    remask_models(actor, "cards", store.database, {"cards": "card", "terms": "term"}, store.fold_terms_again)
    jobs, gauges = Jobs(actor), GaugeKeeper(actor, store)
    workspace = WorkspaceMirror(actor, lambda current: gauges.keep_only({pane.id for pane in current.panes}))

    async def erase(due: Erased) -> None:
        await store.erase(due)
        actor.publish(m.CardsErased())

    erased = follow_erasures(actor, erase)
    turns = CardMaker(actor, store, erased)

    async def cards(request: m.CardList) -> m.Cards:
        project = request.project and (await workspace.project(request.project)).id
        found = store.cards(request.model_copy(update={"project": project}))
        if request.pane and not found:  # a closed pane's cards stay in reach
            await workspace.pane(request.pane)
        return m.Cards(cards=found)

    async def latest(_: m.CardLatest) -> m.Cards:
        return m.Cards(cards=store.latest(pane.id for pane in (await workspace.fresh()).panes))

    async def summary(request: m.Summarize) -> m.Card:
        is_pane = any(pane.id == request.target for pane in (await workspace.fresh()).panes)
        card = await summarize(actor, jobs, request.target, is_pane)
        if card.session in erased.sessions:
            raise NotFound(f"Session {card.session} was forgotten meanwhile, so its summary is not kept.")
        store.add_card(card)
        actor.publish(m.CardAdded(**dict(card)))
        return card

    async def cancel(request: m.JobCancel) -> Done:
        await jobs.cancel(request.job)
        return Done()

    def remove_term(request: m.TermRemove) -> Done:
        store.remove_term(request.id)
        actor.publish(m.CardsErased())
        return Done()

    async def directive(request: m.DirectiveGet) -> m.Directive:
        project = await workspace.project(request.project) if request.project else None
        return describe_directive(actor.home, project, request.customise)

    async def brief(request: BriefGet) -> Brief:
        return await gather_brief(actor, store, request, await workspace.fresh())

    def present(request: Present) -> Done:
        note_presence(store, time.time(), request.caught_up)
        return Done()

    @cache
    def meter() -> Callable[[LoadSample], Awaitable[Load]]:
        from talkak.actors.summary_runner.gauges.machine_load import LoadMeter  # psutil takes memory, and few ever look

        return LoadMeter(actor).measure

    async def catch_up(_: CatchUp) -> Backlog:
        with contextlib.suppress(Unavailable):  # a source that is away says so itself
            await turns.catch_up()
        return Backlog()

    actor.serve(m.CardList, cards)
    actor.serve(m.CardLatest, latest)
    actor.serve(m.Summarize, lambda request: jobs.run(request.job, summary(request)))
    actor.serve(m.Phrase, lambda request: jobs.run(request.job, phrase(jobs, store, request.text)))
    actor.serve(m.PhrasePut, lambda request: put_in_pane(actor, request))
    actor.serve(m.JobCancel, cancel)
    actor.serve(m.TermList, lambda request: m.Terms(terms=store.terms(request)))
    actor.serve(m.TermRemove, remove_term)
    actor.serve(m.DirectiveGet, directive)
    actor.serve(LimitList, gauges.gauges)
    actor.serve(LoadSample, lambda request: meter()(request))
    actor.serve(BriefGet, brief)
    actor.serve(Present, present)
    actor.serve(CatchUp, catch_up)
    actor.on_check(lambda: check_directives(actor.home, workspace.current))
