"""Fills every store of an instance through its real inputs, damages pages, and searches all files for a text."""

import sqlite3
import time
from contextlib import closing

from talkak.proto.messages.inbox import InboxDeny
from tests.support.hook_source import HookSource
from tests.support.hooks import HookRun, wait_for_items
from tests.support.transcripts import Transcript

PAGE = 4096


class Agent:
    """One session, as its hooks and its transcript tell it."""

    def __init__(self, instance, project, pane):
        self.instance, self.project, self.pane = instance, project, pane
        self.hooks = HookSource(instance, pane, project)
        self.session = self.hooks.session
        self.transcript = Transcript(instance, project.folders[0], session=self.session)
        self.hooks.fire("SessionStart", source="startup")

    def turn(self, word):
        """Leaves the word in a prompt, a command, a decision, a receipt, a card and a node."""
        reply = (
            f"All tests pass for {word}.\n"
            f'<dk-summary>{{"kind": "recap", "headline": "Did {word}", "body": "{word}"}}</dk-summary>\n'
            f'<dk-node>{{"node_type": "issue", "title": "Chose {word}", "body": "{word}"}}</dk-node>'
        )
        self.transcript.at = max(self.transcript.at, time.time())
        self.transcript.prompt(f"please {word}").command(f"pytest -k {word}", "1 passed in 0.1s").reply(reply)
        self.hooks.fire("UserPromptSubmit", prompt=f"please {word}")
        self.hooks.command(f"pytest -k {word}", "1 passed in 0.1s")
        held = self.wait_with(f"git push --force origin {word}")
        self.instance.call(InboxDeny(id=wait_for_items(self.instance)[0].id, reason=word))
        assert held.output()["permissionDecision"] == "deny"
        self._gate("claude", "Stop", last_assistant_message=reply).output()
        self.hooks.fire("Stop", last_assistant_message=reply)
        return self

    def wait_with(self, command):
        return self._gate("codex", "PreToolUse", command)  # whose hook waits by itself, with no dialog

    def _gate(self, agent, event, command=None, **fields):
        return HookRun(
            self.instance, self.project, agent, event, command, pane=self.pane, session_id=self.session, **fields
        )


def holding(folder, word):
    """The files whose bytes hold the word. The search index keeps only its end, so its first letter is left out."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(str(path.relative_to(folder)) for path in files if word[1:].encode() in path.read_bytes())


def pages(database):
    """The name of the table or index, the number, the type and the count of rows of each page."""
    with closing(sqlite3.connect(database)) as opened:
        opened.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return opened.execute("SELECT name, pageno, pagetype, ncell FROM dbstat").fetchall()


def damage(database, page, fill=bytes(PAGE)):
    with database.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(fill)


def damage_first_leaf(database, name):
    damage(database, next(number for tree, number, kind, _ in pages(database) if (tree, kind) == (name, "leaf")))
