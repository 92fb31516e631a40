"""In: commits from git_capturer, the record, receipts, and facts by request. Out: `graph.changed`, and facts to search.

Owns a log and an index for each project. A write is in the log before it is acknowledged, and names its cause, so
that reading a source again after a crash adds nothing twice.
"""

from talkak.actors.graph_writer.feeds import commits as git_feed
from talkak.actors.graph_writer.feeds.dispatcher import Dispatcher
from talkak.actors.graph_writer.graphs import Graphs
from talkak.actors.graph_writer.queries import commits
from talkak.actors.graph_writer.queries.session_context import briefing
from talkak.actors.graph_writer.remasking import remask_graphs
from talkak.actors.graph_writer.requests import Requests
from talkak.actors.runtime.actor import Actor
from talkak.proto.errors import TalkakError
from talkak.proto.host.stores import KEPT
from talkak.proto.messages import commits as c
from talkak.proto.messages import graph as m
from talkak.proto.messages.actor import CatchUp, Finding


def start(actor: Actor) -> None:
    graphs = Graphs(actor)
    dispatcher, requests = Dispatcher(actor, graphs), Requests(actor, graphs)
    remask_graphs(actor, graphs)

    async def captured(request: c.CaptureGet) -> c.Capture:
        return git_feed.captured((await graphs.of(request.project))[0], request.repo)

    async def held(request: c.CaptureHeld) -> c.Hashes:
        return git_feed.held((await graphs.of(request.project))[0], request)

    async def put(request: c.CapturePut) -> c.Capture:
        return git_feed.put(*await graphs.of(request.project), request)

    async def list_commits(request: c.CommitList) -> c.Changes:
        return commits.listed([graph for graph, _ in await graphs.each(request.project)], request)

    async def count_commits(request: c.CommitCount) -> c.CommitCounts:
        return commits.counted([graph for graph, _ in await graphs.each(request.project)], request)

    async def brief(request: m.GraphBriefing) -> m.Briefing:
        return briefing(*await graphs.of(request.project))

    async def why(request: c.Why) -> c.Origin:
        from talkak.actors.graph_writer.why import origin  # it loads the shell parser

        return await origin.why(actor, graphs, request)

    actor.serve(CatchUp, dispatcher.catch_up)
    actor.serve(c.CaptureGet, captured)
    actor.serve(c.CaptureHeld, held)
    actor.serve(c.CapturePut, put)
    actor.serve(c.CommitList, list_commits)
    actor.serve(c.CommitCount, count_commits)
    actor.serve(c.Why, why)
    actor.serve(m.GraphList, requests.list_nodes)
    actor.serve(m.GraphAround, requests.around)
    actor.serve(m.GraphEvidence, requests.evidence)
    actor.serve(m.GraphFile, requests.file)
    actor.serve(m.GraphAmend, requests.amend)
    actor.serve(m.GraphRejected, requests.rejected)
    actor.serve(m.GraphRebuild, requests.rebuild)
    actor.serve(m.GraphBriefing, brief)
    actor.on_check(lambda: _findings(actor, graphs))


async def _findings(actor: Actor, graphs: Graphs) -> list[Finding]:
    findings = []
    for project in (project for project in (await graphs.workspace.fresh()).projects if project.folders):
        subject = f"graph of {project.name}"
        try:
            graph = await graphs.by_id(project.id)
            count = graph.value("SELECT count(*) FROM nodes")
            findings.append(Finding(subject=subject, level="ok", detail=f"Nodes: {count:,}."))
        except TalkakError as error:
            findings.append(Finding(subject=subject, level="error", detail="It cannot be opened.", remedy=str(error)))
        for copy in sorted(actor.store.glob(f"{project.id}.jsonl{KEPT}*")):
            detail = f"Its log was damaged and has been healed. The damaged copy is {copy}."
            findings.append(Finding(subject=subject, level="warning", detail=detail, remedy="Delete the copy."))
    return findings
