"""Keep today's stored formats as a fixture: `python -m tests.stored_formats.make NAME`, whenever a format changes.

NAME.tar.gz is a backup of a short real session with both agents, and NAME.json is what Talkak said of it then.
Never remake or delete a fixture of a released format.
"""

import gzip
import json
import sys
from pathlib import Path

from benchmarks.harness import scratch_instance
from tests.support import main_job
from tests.support.agents import Run, Say, Write, start_agent
from tests.support.transcripts import Transcript
from tests.support.waiting import eventually

FOLDER = Path(__file__).parent
CONCEPT = '<dk-summary>{"kind": "concept", "term": "Idempotent", "headline": "Safe to repeat"}</dk-summary>'


def answers(instance):
    """What users have stored, through the commands that read it."""

    def pick(rows, *keys):
        return sorted(([row[key] for key in keys] for row in rows), key=str)

    projects, panes = instance.json("project", "list"), instance.json("pane", "list")
    sessions = pick(instance.json("sessions"), "session")
    return {
        "projects": pick(projects, "id", "name", "folders", "layout"),
        "panes": pick(panes, "id", "project"),
        "conversations": [
            pick(instance.json("show", *session)["entries"], "kind", "text", "output") for session in sessions
        ],
        "search": pick(instance.json("search", "stored"), "session", "kind"),
        "usage": instance.json("usage")["totals"],
        "graph": pick(instance.json("graph", "list", "--project", projects[0]["id"]), "node_id", "title", "provenance"),
        "receipts": [pick(instance.json("receipts", "--pane", pane["id"]), "claim", "first_verdict") for pane in panes],
        "cards": [pick(instance.json("cards", "--pane", pane["id"]), "kind", "headline") for pane in panes],
        "terms": instance.json("terms"),
    }


def main(name):
    with scratch_instance() as instance:
        project = instance.up().project("shop", git=True)
        forgotten = Transcript(instance, project.folders[0]).prompt("stored and forgotten")
        for vendor in ("claude", "codex"):
            agent = start_agent(instance, vendor, project)
            agent.turn(f"do stored {vendor}", *main_job.steps(f"stored {vendor}"))
            makefile = Write(f"{vendor}.mk", "test:\n\t@echo fine\n")
            agent.turn("결제 테스트", makefile, Run(f"make -f {vendor}.mk test"), Say(f"The tests pass.\n{CONCEPT}"))
            agent.send("Start again", Run("git push --force"), Say("Left as it is."))
            instance.run("deny", eventually(lambda: instance.json("inbox"))[0]["id"], "--reason", "Keep it")
            agent.wait("done")
            agent.quit()
        instance.run("sync")
        instance.run("forget", forgotten.session)
        instance.run("sync")
        instance.run("backup", instance.root / "backup.tar")
        (FOLDER / f"{name}.tar.gz").write_bytes(gzip.compress((instance.root / "backup.tar").read_bytes()))
        (FOLDER / f"{name}.json").write_text(json.dumps(answers(instance), ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
