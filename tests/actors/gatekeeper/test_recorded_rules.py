"""The rules over recorded history. No command here is run."""

import pytest

from benchmarks.risk_rules import EDITED, SETTING, labelled, rules_of
from talkak.actors.gatekeeper.risk import forms
from talkak.actors.gatekeeper.risk.recorded import may_be_risky, recorded_holds

# Only the disk of that time could tell.
UNKNOWABLE = ("wip/unpushed-refunds", "the-users-own-draft.md", "fork-with-unsaved-work")


def test_the_labelled_commands_are_judged_with_no_disk_and_no_process():
    cases = [(line, label) for line, label in labelled() if not line.endswith(UNKNOWABLE)]
    rules_of("ssh host rm -r x")  # imports what is loaded late
    with pytest.MonkeyPatch.context() as patch:
        for name in ("os.stat", "os.lstat", "os.scandir", "os.listdir", "subprocess.Popen"):
            patch.delattr(name)
        wrong = [line for line, label in cases if label not in (rules_of(line) or {"pass"})]
    assert wrong == []


def test_only_the_recorded_edits_count_as_uncommitted():
    assert recorded_holds("git reset --hard", *SETTING) == []
    assert recorded_holds("git restore src", *SETTING, EDITED) == [
        ("discard_work", "Discards uncommitted work in src/cart.py")
    ]


def test_no_form_is_skipped_unparsed():
    for form in (*forms.DROP_DATA, *forms.PUBLISH, *forms.REWRITE_HISTORY):
        assert may_be_risky(" ".join(word.split("|")[-1].strip(".*") for word in form.split())), form
