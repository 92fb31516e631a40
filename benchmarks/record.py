"""The record beside agentsview and ccusage, on a history from make_history.py. Linux only.

    python -m benchmarks.record [--mb 500] [--no-peers] [--reuse]

Every program reads the same files, which are in the page cache, one after the other. Talkak's import runs from the
first grant until the record has caught up; meanwhile a search and a live line are timed four times a second. Its memory
is the scanner's peak resident size. Searches over the bus are a seeded mix: planted words, the commonest words, pairs,
every stage of typing a word, and filters. Whole processes are timed by turns, and the median is given. The token totals
must equal the generator's and ccusage's, and each planted word must lead to its session.
"""

import argparse
import contextlib
import itertools
import random
import shutil
import statistics
import time
from collections import Counter
from pathlib import Path

import psutil

from benchmarks import histories, record_peers
from benchmarks.harness import percentile, report, scratch_instance, timed
from talkak.proto.messages.actor import CatchUp, Ping
from talkak.proto.messages.record import Forget
from talkak.proto.messages.search import Search
from talkak.proto.messages.workspace import ProjectAdd
from tests.support.make_history import Texts
from tests.support.transcripts import Transcript, caught_up

ACTOR = "transcript_scanner"
ACTORS = (ACTOR, "summary_runner")  # `talkak usage` asks the second for limits
TOKENS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def scanner(talkak):
    return psutil.Process(talkak.call(Ping(), to=ACTOR).pid)


def line_to_searchable(talkak, live, word):
    started = time.perf_counter()
    live.prompt(f"look into {word}")
    while not talkak.call(Search(query=word)).hits:
        time.sleep(0.005)
    return time.perf_counter() - started


def first_import(talkak, made, live):
    process, searches, lines = scanner(talkak), [], []
    cpu, started = sum(process.cpu_times()[:2]), time.perf_counter()
    projects, backlog = histories.grant(talkak, made), talkak.call(CatchUp(), to=ACTOR)
    while backlog.done < backlog.total:
        time.sleep(0.25)
        searches += timed(lambda: talkak.call(Search(query="return")), 1)
        if len(searches) % 4 == 0:
            lines.append(line_to_searchable(talkak, live, f"during{len(searches)}x"))
        backlog = talkak.call(CatchUp(look=False), to=ACTOR)
    seconds, cpu = time.perf_counter() - started, sum(process.cpu_times()[:2]) - cpu
    peak = int(Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024
    if lines:
        report("search while importing, p95", percentile(searches, 0.95) * 1000, "ms")
        report("transcript line to searchable while importing, p95", percentile(lines, 0.95) * 1000, "ms")
    return projects, seconds, cpu, peak


def queries(made, projects):
    rng = random.Random(7)
    texts = Texts(rng)
    words = [
        word.lower() for _ in range(400) for word in (texts.code(300) + texts.prose(300)).split() if word.isalpha()
    ]
    common = [word for word, _ in Counter(words).most_common(30)]
    typed = [word[:end] for word in rng.sample([w for w in words if len(w) > 6], 8) for end in range(1, len(word) + 1)]
    filters = [
        {"project": projects[0].id},
        {"kinds": ["prompt"]},
        {"agent": "codex"},
        {"file": "asyncio/tasks.py"},
        {"until": time.time() - 15 * 86400},
    ]
    return {
        "planted words": [Search(query=word) for word in rng.sample(list(made.answers["needles"]), 30)],
        "commonest words": [Search(query=word) for word in common],
        "pairs of words": [Search(query=f"{rng.choice(common)} {rng.choice(words)}") for _ in range(40)],
        "phrases": [Search(query=" ".join(texts.prose(100).split()[1:6])) for _ in range(30)],
        "as typed": [Search(query=text) for text in typed],
        "filtered": [Search(query=rng.choice(common), **chosen) for chosen in filters * 6],
    }


def search_over_the_bus(talkak, made, projects, target):
    every = []
    for name, requests in queries(made, projects).items():
        samples = [timed(lambda request=request: talkak.call(request), 1)[0] for request in requests]
        report(f"  search, {name}, p95", percentile(samples, 0.95) * 1000, "ms")
        every += samples
    report("search over the bus, p95", percentile(every, 0.95) * 1000, "ms", at_most=target)
    for word, session in itertools.islice(made.answers["needles"].items(), 200):
        assert [hit.session for hit in talkak.call(Search(query=word)).hits] == [session], word


def by_turns(commands, times=7):
    """Name -> the median of its wall seconds. Their CPU time is reported too, without that of any daemon."""
    samples = {name: [] for name in commands}
    for name, command in list(commands.items()) * times:
        cpu = record_peers.children_cpu()
        samples[name].append((*timed(command, 1), record_peers.children_cpu() - cpu))
    medians = {
        name: [statistics.median(column) for column in zip(*pairs, strict=True)] for name, pairs in samples.items()
    }
    for name, (wall, cpu) in medians.items():
        report(f"  {name} (CPU {cpu:.2f} s)", wall, "s")
    return {name: wall for name, (wall, _) in medians.items()}


def whole_processes(talkak, made, peers, large):
    needle, expected = next(iter(made.answers["needles"])), [made.answers["tokens"][name] for name in TOKENS]
    assert list(talkak.json("usage")["totals"].values()) == expected == peers.usage()
    with peers.serving():
        for name, word in (("planted word", needle), ("common word", "return")):
            ours, theirs, _ = by_turns(
                {
                    f"talkak search, {name}": lambda word=word: talkak.run("search", word, "--json"),
                    f"agentsview session search, {name}": lambda word=word: peers.search(word),
                    f"agentsview session search --fts (messages only), {name}": lambda w=word: peers.search(w, "--fts"),
                }
            ).values()
            report(f"talkak search over agentsview's, {name}", ours / theirs, "x", at_most=0.25 if large else 1)
    ours, theirs = by_turns({"talkak usage": lambda: talkak.run("usage", "--json"), "ccusage": peers.usage}, 5).values()
    report("talkak usage over ccusage", ours / theirs, "x", at_most=0.25 if large else 0.5)


def restart(talkak):
    talkak.kill(ACTOR)
    backlog = caught_up(talkak)
    report("transcript bytes read after a restart with nothing new", backlog.total, "bytes", at_most=0)
    report(
        "  all that the restarted scanner read, its own code included",
        scanner(talkak).io_counters().read_chars / 1e6,
        "MB",
    )


def compare_imports(talkak, made, live, peers):
    projects, seconds, cpu, peak = first_import(talkak, made, live)
    talkak.run("down")
    stored = sum(file.stat().st_size for file in talkak.home.store(ACTOR).iterdir())
    histories.keep_record(talkak, made)
    report(f"first import of {made.answers['bytes'] / 1e6:,.0f} MB (CPU {cpu:.1f} s)", seconds, "s")
    report("its peak of memory", peak / 1e6, "MB", at_most=170)
    report("its store", stored / 1e6, "MB")
    if peers:
        their_seconds, their_cpu, their_peak = peers.first_import()
        report(f"agentsview's first import (CPU {their_cpu:.1f} s, {their_peak / 1e6:.0f} MB)", their_seconds, "s")
        report("first import over agentsview's", seconds / their_seconds, "x", at_most=0.5)
        theirs = peers.store_bytes()
        report(f"store over agentsview's {theirs / 1e6:,.0f} MB", stored / theirs, "x", at_most=1)
    return projects


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mb", type=int, default=500)
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--reuse", action="store_true", help="Skip the imports, and use the stores of the last run.")
    options = parser.parse_args()
    if not options.no_peers:
        record_peers.install_and_go_offline(__spec__.name)
    made, large = histories.history(options.mb), options.mb >= 5000
    peers = None if options.no_peers else record_peers.Peers(made.root / "peers", made.claude_dir)
    for file in made.claude_dir.rglob("*.jsonl"):
        file.read_bytes()
    with scratch_instance() as talkak, contextlib.ExitStack() as cleanup:
        folder = talkak.folder()
        histories.point_at(talkak, made)
        talkak.claude_dir = made.claude_dir
        live = Transcript(talkak, folder)
        cleanup.callback(shutil.rmtree, live.path.parent)
        if options.reuse:
            projects = histories.up_with_record(talkak, options.mb, *ACTORS)
        else:
            talkak.up(*ACTORS).call(ProjectAdd(folder=str(folder)))
            projects = compare_imports(talkak, made, live, peers)
            talkak.up(*ACTORS)
        talkak.call(ProjectAdd(folder=str(folder)))
        caught_up(talkak)
        search_over_the_bus(talkak, made, projects, 100 if large else 30)
        lines = [line_to_searchable(talkak, live, f"after{number}x") for number in range(100)]
        report("transcript line to searchable, p95", percentile(lines, 0.95) * 1000, "ms", at_most=300)
        restart(talkak)
        if peers:
            whole_processes(talkak, made, peers, large)
        report("forgetting a session", *timed(lambda: talkak.call(Forget(session=live.session)), 1), "s")


if __name__ == "__main__":
    main()
