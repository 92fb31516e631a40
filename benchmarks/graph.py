"""The graph: capture, queries, the view, `why` and MCP.

    python -m benchmarks.graph [capture record queries live why mcp] [--commits N] [--nodes N] [--mb N] [--repo PATH]

Repos are made with `git fast-import`: each commit changes a line in one to five files. `capture` runs on one with
60-line source files, and on one with one-line files, where git has least to do; `--repo` adds a real one. It is timed
from `project add` until the last commit is in the graph, against the best of three `git log --all --numstat`.
`record` gives the CPU time of feeding the graph from `--mb` megabytes of transcripts by make_history.py.
`live` is from git's writing of the ref to the node's event at a subscriber. `queries` asks over the bus at random
places of a graph of `--nodes` nodes, one in fifty of them a fact, and opens the view off screen until rows and map
are painted. `why` compares whole processes, on lines of that repo, with `git blame` of the line alone.
"""

import argparse
import random
import subprocess
import time
from pathlib import Path

import psutil

from benchmarks.harness import percentile, report, scratch_instance, timed
from talkak.proto.messages.actor import Ping
from talkak.proto.messages.commits import CommitCount, CommitList, Why
from talkak.proto.messages.graph import FACT_TYPES, GraphAround, GraphBriefing, GraphChanged, GraphFile, GraphList
from talkak.proto.messages.workspace import ProjectAdd, ProjectRemove
from tests.support.graph import GRAPH_ACTORS, McpSession, commit, settle
from tests.support.make_history import Texts, write_history

FILES = 1000


def make_repo(instance, commits, lines, seed=1):
    chance, folder = random.Random(seed), instance.folder()
    texts = Texts(chance)
    source = [line for line in texts.source[:3_000_000].splitlines() if len(line) > 20]
    files = {name: chance.choices(source, k=lines) for name in chance.sample(texts.names, min(FILES, len(texts.names)))}
    names, start = list(files), int(time.time()) - commits * 600

    def data(text):
        return b"data %d\n%s\n" % (len(encoded := text.encode(errors="replace")), encoded)

    instance.git(folder, "init")
    with subprocess.Popen(
        ["git", "fast-import", "--quiet"], cwd=folder, env=instance.env, stdin=subprocess.PIPE
    ) as git:
        for number in range(commits):
            message = texts.prose(25)[:70] + (f"\n\n{texts.prose(150)}" if number % 3 == 0 else "")
            git.stdin.write(
                b"commit refs/heads/main\ncommitter Test <test@example.com> %d +0000\n" % (start + number * 600)
            )
            git.stdin.write(data(message))
            # A few files take most of the changes, as in a real repo.
            for name in {names[int(len(names) * chance.random() ** 3)] for _ in range(chance.randint(1, 5))}:
                files[name][chance.randrange(lines)] = f"{chance.choice(source)}  # {number}"
                git.stdin.write(b"M 644 inline %s\n%s" % (name.encode(), data("\n".join(files[name]) + "\n")))
    instance.git(folder, "reset", "--hard")
    return folder


def git_seconds(instance, folder, *arguments):
    options = {"cwd": folder, "env": instance.env, "stdout": subprocess.DEVNULL, "check": True}
    return timed(lambda: subprocess.run(["git", *arguments], **options), 1)[0]


def actor_process(instance, actor):
    return psutil.Process(instance.call(Ping(), to=actor).pid)


def capture(instance, folder, name):
    baseline = min(git_seconds(instance, folder, "log", "--all", "--numstat") for _ in range(3))
    writer = actor_process(instance, "graph_writer")
    started, cpu = time.perf_counter(), sum(writer.cpu_times()[:2])
    project = instance.call(ProjectAdd(folder=str(folder)))
    settle(instance, "git_capturer")
    seconds, cpu = time.perf_counter() - started, sum(writer.cpu_times()[:2]) - cpu
    settle(instance, "graph_writer")
    report(f"{name}: git log --numstat", baseline, "s")
    report(f"{name}: captured", seconds, "s", at_most=2 * baseline)
    report(f"{name}: graph_writer's CPU time for that", cpu, "s")
    report(f"{name}: searchable too", time.perf_counter() - started, "s")
    instance.call(ProjectRemove(project=project.id))


def record(instance, megabytes):
    folder, writer = instance.folder(), actor_process(instance, "graph_writer")
    write_history(instance.claude_dir, [str(folder)], megabytes, 1)
    cpu = sum(writer.cpu_times()[:2])
    project = instance.call(ProjectAdd(folder=str(folder)))
    settle(instance)
    report(f"{megabytes} MB of transcripts: graph_writer's CPU time", sum(writer.cpu_times()[:2]) - cpu, "s")
    instance.call(ProjectRemove(project=project.id))


def live(instance, project):
    samples = []
    for number in range(40):
        events = instance.client.events(GraphChanged, 60)
        next(events)
        node = f"change-{commit(instance, project.folders[0], f'Live {number}', {'live': str(number)})[:16]}"
        made = Path(project.folders[0], ".git/refs/heads/main").stat().st_mtime
        next(event for event in events if event and node in event.nodes)
        samples.append(time.time() - made)
        events.close()
    report("commit to node, p95", percentile(samples, 0.95) * 1000, "ms", at_most=300)


def queries(instance, project, facts):
    chance, folder = random.Random(2), project.folders[0]
    paths, hashes = instance.git(folder, "ls-files").splitlines(), instance.git(folder, "rev-list", "HEAD").split()
    for number in range(facts):
        claim = {"node_type": chance.choice(FACT_TYPES), "title": f"Fact {number}", "provenance": "confirmed"}
        evidence = {"path": chance.choice(paths) if number % 10 else "missing"}
        instance.call(GraphFile(project=project.id, claim=claim | {"evidence": evidence}))
    settle(instance)
    ours, now = {"project": project.id}, time.time()
    kinds = {
        "newest 100": lambda: GraphList(**ours),
        "a page far down": lambda: GraphList(**ours, after=f"{now - chance.randrange(len(hashes)) * 600}/0"),
        "by type and provenance": lambda: GraphList(
            **ours, types=[chance.choice(FACT_TYPES)], provenances=["confirmed"]
        ),
        "stale only": lambda: GraphList(**ours, stale=True),
        "best 40 by words": lambda: GraphList(
            **ours, limit=40, text=chance.choice(["the", "file", "fact", "return value", "socket"])
        ),
        "two steps around a commit": lambda: GraphAround(**ours, ref=chance.choice(hashes), depth=2),
        "around a file": lambda: GraphAround(**ours, ref=f"file:{chance.choice(paths)}"),
        "briefing": lambda: GraphBriefing(**ours),
        "200 commits since a time": lambda: CommitList(**ours, since=now - 30 * 86400),
        "commit counts of 14 days": lambda: CommitCount(**ours, since=now - 14 * 86400),
    }
    for name, request in kinds.items():
        samples = timed(lambda request=request: instance.call(request()), 60)
        report(f"query: {name}, p95", percentile(samples, 0.95) * 1000, "ms", at_most=30)
    listing = timed(lambda: instance.run("graph", "list", "--project", project.id), 7)
    report("`talkak graph list`, median", percentile(listing, 0.5) * 1000, "ms")
    report("graph_writer PSS", actor_process(instance, "graph_writer").memory_full_info().pss / 1e6, "MB")
    view(instance, project)
    report(
        "restart to the first answer",
        timed(lambda: (instance.kill("graph_writer"), instance.call(GraphList(**ours))), 1)[0],
        "s",
    )
    report(
        "`talkak graph rebuild`", timed(lambda: instance.run("graph", "rebuild", "--project", project.id), 1)[0], "s"
    )
    settle(instance)


def view(instance, project):
    from tests.support.window import open_window, spin

    with open_window(instance) as window:
        spin(1)
        started = time.perf_counter()
        window.api.run("graph.open", project=project.id)
        page = window.api.navigator.pages.view("graph")
        window.until(lambda: page.timeline.list.rows and page.focus.map.boxes)
        window.window.repaint()
        report("view: first opening, rows and map painted", (time.perf_counter() - started) * 1000, "ms", at_most=300)


def why(instance, project):
    chance, folder = random.Random(3), project.folders[0]
    paths, extra, bus = instance.git(folder, "ls-files", "*.py").splitlines(), [], []
    for path in chance.sample(paths, 15):
        blame = git_seconds(instance, folder, "blame", "-L1,1", path)
        extra.append(timed(lambda path=path: instance.run("why", f"{path}:1", cwd=folder), 1)[0] - blame)
        bus.append(timed(lambda path=path: instance.call(Why(path=f"{folder}/{path}", line=1)), 1)[0] - blame)
    report("`talkak why` beyond `git blame`, median", percentile(extra, 0.5), "s", at_most=0.3)
    report("`talkak why` beyond `git blame`, worst of 15", max(extra), "s", at_most=0.3)
    report("graph.why beyond `git blame`, median", percentile(bus, 0.5), "s")


def mcp(instance, project):
    for name in ("the first agent", "a further agent"):
        started = time.perf_counter()
        with McpSession(instance, project.folders[0]) as session:
            session.request("tools/list")
            report(f"MCP: start to tool list, {name}", (time.perf_counter() - started) * 1000, "ms")
            samples = timed(lambda: session.call("recall"), 40)
            memory = psutil.Process(session.process.pid).memory_full_info().pss
    report("MCP: recall, p95", percentile(samples, 0.95) * 1000, "ms", at_most=30)
    report("MCP: PSS for each agent", memory / 1e6, "MB")
    host = next(process for process in instance.processes() if "talkak.ui.mcp.host" in process.cmdline())
    report("MCP: PSS of the shared host, while it is in use", host.memory_full_info().pss / 1e6, "MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["capture", "record", "live", "queries", "why", "mcp"])
    parser.add_argument("--commits", type=int, default=20_000)
    parser.add_argument("--nodes", type=int, default=100_000)
    parser.add_argument("--mb", type=int, default=100)
    parser.add_argument("--repo")
    options = parser.parse_args()
    with scratch_instance() as instance:
        instance.up(*GRAPH_ACTORS)
        if "capture" in options.parts:
            for name, lines in (("source files", 60), ("one-line files", 1)):
                capture(instance, make_repo(instance, options.commits, lines), f"{options.commits:,} commits, {name}")
        if options.repo:
            capture(instance, options.repo, options.repo)
        if "record" in options.parts:
            record(instance, options.mb)
        if set(options.parts) <= {"capture", "record"}:
            return
        facts = options.nodes // 50
        project = instance.call(ProjectAdd(folder=str(make_repo(instance, options.nodes - facts, 3))))
        settle(instance)
        if "queries" in options.parts:
            queries(instance, project, facts)
        for part in (live, why, mcp):
            if part.__name__ in options.parts:
                part(instance, project)


if __name__ == "__main__":
    main()
