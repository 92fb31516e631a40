import time

from talkak.proto.messages.commits import CommitList
from talkak.proto.messages.record import Forget
from talkak.proto.messages.search import Fact, FactIndex
from tests.support.graph import Work, edges, logged, nodes, settle, titles
from tests.support.waiting import eventually

FAILING = "FAILED tests/test_tax.py::test_refund - assert 0\n=== 1 failed, 9 passed in 0.1s ==="
PASSING = "=== 10 passed in 0.1s ==="


def test_a_failing_check_opens_an_issue_and_its_pass_resolves_it_with_the_edits_between(talkak):
    project = talkak.project(git=True)
    work = Work(talkak, project.folders[0]).prompt("Check it").write("docs/early.md", "x\n")
    work.ran("pytest | tail", FAILING).ran("pytest -q", FAILING, 1)
    settle(talkak)
    (issue,) = nodes(talkak, project, "issue")
    assert (issue.title, issue.provenance, issue.evidence.source) == ("Tests fail: pytest", "confirmed", "record")
    assert "test_refund" in issue.body
    assert titles(talkak, project, "metric") == ["pytest: 9 passed, 1 failed"]

    work.prompt("Fix it").write("billing/tax.py", "rate = 1\n")
    work.ran("pytest tests/test_other.py", "=== 2 passed in 0.1s ===").ran("cd docs && pytest", PASSING)
    settle(talkak)
    assert nodes(talkak, project, "issue") == [issue]

    work.ran("python -m pytest", PASSING).write("billing/late.py", "x\n").shell("git add -A && git commit -m Tax")
    settle(talkak)
    assert [node.status for node in nodes(talkak, project, "issue", past=True)] == ["resolved"]
    assert edges(talkak, project, issue.node_id) == {
        ("arose_in", "Check it"),
        ("resolves", "Fix it"),
        ("fixed_by", "Fix it"),
        ("fixed_by", "billing/tax.py"),
    }
    assert {(n.title, n.value) for n in nodes(talkak, project, "metric")} >= {("pytest: 10 passed", 10)}
    assert [node.evidence.path for node in nodes(talkak, project, "structure")] == ["billing", "docs"]
    made = talkak.call(CommitList(project=project.id)).commits
    assert {change.title: change.session for change in made} == {"Tax": work.session, "Start": None}
    assert ("made_in", "Fix it") in edges(talkak, project, next(c.node_id for c in made if c.title == "Tax"))
    assert edges(talkak, project, f"session:{work.session}") == {("asked_in", "Check it"), ("asked_in", "Fix it")}

    work.ran("pytest", FAILING, 1)
    settle(talkak)
    assert [node.status for node in nodes(talkak, project, "issue", past=True)] == ["current", "resolved"]


def test_older_sessions_that_come_later_are_judged_by_their_time(talkak):
    project = talkak.project()
    for days, command, output, code in [
        (1, "pytest", PASSING, 0),
        (1, "mypy", "Found 1 error in 1 file (checked 3 source files)", 1),
        (2, "pytest", FAILING, 1),
        (2, "mypy", "Found 2 errors in 1 file (checked 3 source files)", 1),
        (3, "mypy", "Success: no issues found in 3 source files", 0),
    ]:
        Work(talkak, project.folders[0], time.time() - days * 86400).prompt("Go").ran(command, output, code)
        settle(talkak, "transcript_scanner", "graph_writer")
    assert [(node.title, node.status) for node in nodes(talkak, project, "issue", past=True)] == [
        ("The type check fails: mypy", "current"),
        ("The type check fails: mypy", "superseded"),
        ("Tests fail: pytest", "resolved"),
    ]
    assert titles(talkak, project, "metric") == ["pytest: 10 passed"]


def test_a_rebuilt_index_gives_the_same_graph_and_adds_nothing(talkak):
    project = talkak.project(git=True)
    work = Work(talkak, project.folders[0]).prompt("Go").ran("pytest", FAILING, 1).write("a/b.py", "1\n")
    work.file(node_type="flow", title="Cites", provenance="confirmed", evidence={"path": "a/b.py"})
    work.file(node_type="change", title="No").ran("pytest", PASSING).shell("git add -A; git commit -qm Quiet")
    settle(talkak)
    work.shell("echo 2 > a/b.py; git commit -a --amend -m Amended")
    talkak.run("graph", "retire", nodes(talkak, project, "structure")[0].node_id)
    settle(talkak)
    before, log = nodes(talkak, project, past=True), logged(talkak, project)
    talkak.run("graph", "rebuild", "--project", project.id)
    settle(talkak)
    assert nodes(talkak, project, past=True) == before
    assert logged(talkak, project) == log


def test_forgetting_a_session_erases_its_part_of_the_graph_from_every_file(talkak):
    project = talkak.project(git=True)
    kept = Work(talkak, project.folders[0]).prompt("Stay").file(node_type="flow", title="Shared", body="first")
    gone = Work(talkak, project.folders[0]).prompt("zqsecret prompt").ran("pytest # zqsecret", FAILING, 1)
    gone.write("zqsecret/a.py", "1\n").file(node_type="flow", title="Shared", body="zqsecret").file(title="zqsecret")
    kept.file(node_type="identity", title="Ours")
    settle(talkak)
    store = talkak.home.store("graph_writer")
    (store / f"{project.id}.jsonl.damaged-1").write_bytes((store / f"{project.id}.jsonl").read_bytes())

    talkak.call(Forget(session=gone.session))
    settle(talkak)
    assert {node.title: node.body for node in nodes(talkak, project, past=True)} == {
        "Shared": "first",
        "Ours": "",
        "Start": "",
    }
    assert [path.name for path in store.iterdir() if b"zqsecret" in path.read_bytes()] == []
    assert titles(talkak, project, text="shared") == ["Shared"]

    talkak.run("project", "remove", project.id)
    talkak.call(Forget(project=project.id))
    settle(talkak)
    assert list(store.glob(f"{project.id}*")) == []


def test_the_feed_gets_past_a_long_run_of_entries_that_are_not_its_own(instance):
    talkak = instance.up("transcript_scanner", "graph_writer")
    for start in range(0, 20_001, 5000):
        others = [Fact(ref=str(n), kind="commit", project="other", at=n, text="x") for n in range(start, start + 5000)]
        talkak.call(FactIndex(source="other", facts=others))
    project = talkak.project()
    Work(talkak, project.folders[0]).prompt("Go").file(node_type="flow", title="Reached")
    eventually(lambda: titles(talkak, project) == ["Reached"])


def test_a_check_whose_exit_code_is_not_told_neither_opens_nor_resolves_an_issue(talkak):
    project = talkak.project(git=True)
    work = Work(talkak, project.folders[0]).prompt("Check it").ran("pytest", FAILING, 1)
    work.call("Bash", command="pytest").result("In the background", details={"stdout": "", "backgroundTaskId": "b"})
    work.call("Bash", command="ruff check").result("Blocked by a hook", failed=True)
    settle(talkak)
    assert titles(talkak, project, "issue") == ["Tests fail: pytest"]
