"""runner_outputs.jsonl holds what the real programs printed for a small project, in order and then broken."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkak.actors.common.checks.runs import find_checks, settled
from talkak.actors.common.shell import parse

REAL = [json.loads(line) for line in Path(__file__).with_name("runner_outputs.jsonl").read_text().splitlines()]


def checks_in(line, *results, **options):
    return find_checks(parse(line), *results, **options)


def outcomes(line, output="", exit_code=0, **options):
    return [(run.runner.kind, run.outcome) for run in checks_in(line, output, exit_code, **options)]


@pytest.mark.parametrize("real", REAL, ids=lambda real: f"{real['command']} {real['exit_code']}")
def test_real_output_tells_the_outcome_with_or_without_the_exit_code(real):
    truth = "failed" if real["exit_code"] else "passed"
    (plain,) = checks_in(real["command"], real["output"], real["exit_code"])
    assert (plain.outcome, plain.hidden) == (truth, False)
    (masked,) = checks_in(f"{real['command']} || true", real["output"], 0)
    assert (masked.outcome, masked.hidden) == (truth, True)
    for lines in (1, 3, 10):
        (cut,) = checks_in(
            f"{real['command']} 2>&1 | tail -{lines}", "\n".join(real["output"].splitlines()[-lines:]), 0
        )
        assert cut.outcome in (truth, "unknown"), lines
    if plain.passed is not None and "-k" not in real["command"]:
        assert (plain.passed, plain.failed) == ((1, 1) if real["exit_code"] else (2, 0))


@pytest.mark.parametrize(
    ("line", "kind", "only"),
    [
        ("uv run pytest -x -q -n 4 --cov src tests/", "tests", ()),
        ("python3.12 -m pytest tests/test_cart.py::test_tax", "tests", ("tests/test_cart.py::test_tax",)),
        (".venv/bin/pytest -k 'not slow'", "tests", ("-k not slow",)),
        ("python -m unittest discover -s checks", "tests", ()),
        ("python manage.py test shop", "tests", ("shop",)),
        ("cd web && CI=1 npm test -- --watchAll=false", "tests", ()),
        ("npm run test:unit", "tests", ("test:unit",)),
        ("pnpm --filter web test", "tests", ("--package web",)),
        ("yarn vitest run src/cart.test.ts", "tests", ("src/cart.test.ts",)),
        ("cargo +nightly test --workspace --features full", "tests", ()),
        ("cargo test -p cart", "tests", ("--package cart",)),
        ("go test -race -count 1 ./...", "tests", ()),
        ("go test ./cart/... -run Tax", "tests", ("-run Tax", "./cart/...")),
        ("./mvnw -q verify -Dtest=CartTest", "tests", ("-Dtest=CartTest",)),
        ("mvn package -DskipTests", "build", ()),
        ("./gradlew :cart:test", "tests", (":cart:test",)),
        ("./gradlew build -x test", "build", ()),
        ("make -j4 -C server test", "tests", ()),
        ("make", "build", ()),
        ("bash scripts/run_tests.sh", "tests", ()),
        ("docker compose run --rm app pytest", "tests", ()),
        ("pnpm typecheck", "types", ()),
        ("npm run lint:fix", "lint", ()),
        ("git -C api commit -m 'pytest passes'", "commit", ()),
    ],
)
def test_a_runner_is_known_with_what_narrows_it(line, kind, only):
    (run,) = checks_in(line, "", 0)
    assert (run.runner.kind, run.runner.only, run.outcome) == (kind, only, "passed")


@pytest.mark.parametrize(
    "line",
    [
        "echo pytest",
        "pytest --collect-only",
        "pip install pytest",
        "npm ci",
        "npm install -D jest",
        "make -n test",
        "git push --dry-run",
        "cat > run.sh <<EOF\npytest\nEOF",
    ],
)
def test_naming_a_runner_is_not_running_it(line):
    assert outcomes(line) == []


def test_a_summary_that_is_only_echoed_is_no_run():
    assert outcomes("echo '2 passed in 0.1s'; cat test.log", "2 passed in 0.1s") == []


@pytest.mark.parametrize(
    ("line", "output", "exit_code", "expected"),
    [
        ("ruff check && pytest", "Found 1 error.", 1, [("lint", "failed")]),
        ("tsc && jest", "Tests: 1 failed, 1 total", 1, [("types", "passed"), ("tests", "failed")]),
        ("pytest && git push", "2 passed in 1s\nfatal: no remote", 128, [("tests", "passed"), ("push", "failed")]),
        ("pytest a; pytest b", "1 failed in 1s\n1 passed in 1s", 0, [("tests", "failed"), ("tests", "passed")]),
        ("pytest >/dev/null || true", "", 0, [("tests", "unknown")]),
        ('pytest >/dev/null; echo "exit $?"', "exit 1", 0, [("tests", "failed")]),
        ("pytest >/dev/null && echo fine || echo bad", "fine", 0, [("tests", "passed")]),
        ('pytest | tail -1; echo "exit $?"', "see above\nexit 0", 0, [("tests", "unknown")]),
        ("set -o pipefail; pytest | tail -1", "see above", 1, [("tests", "failed")]),
        ("pytest | tail", "bash: pytest: command not found", 0, [("tests", "failed")]),
        ("tsc | grep -c error", "0", 1, [("types", "passed")]),
        ("cargo build 2>&1 | head -1", "   Compiling cart", 0, [("build", "unknown")]),
        ("pytest", "Command running in background", None, [("tests", "unknown")]),
        ("git stash; pytest; git stash pop", "1 failed in 1s", 0, []),
        ("make test", "1 failed in 1s\nmake: [test] Error 1 (ignored)", 0, [("tests", "failed")]),
        ("make check", "Found 1 error in 1 file (checked 1 source file)", 2, [("types", "failed")]),
        ("python everything.py", "3 passed in 0.2s", 0, [("tests", "passed")]),
    ],
)
def test_each_check_in_a_line_gets_its_own_outcome(line, output, exit_code, expected):
    assert outcomes(line, output, exit_code) == expected


def test_a_log_that_is_printed_later_settles_a_run():
    (run,) = checks_in("pytest > log 2>&1 &", "", 0)
    assert (run.outcome, settled(run, "3 failed in 2s").failed) == ("unknown", 3)


def test_a_project_names_its_own_runners():
    own = {"tests": ["bin/gauntlet --all"], "lint": ["bin/gauntlet --all"]}
    assert outcomes("./bin/gauntlet --all") == []
    (run,) = checks_in("./bin/gauntlet --all", "", 1, own)
    assert (run.runner.kind, run.runner.also, run.outcome) == ("tests", ("lint",), "failed")
    own = {"tests": ["python qa.py"], "lint": ["python qa.py --style"]}
    assert outcomes("uv run python qa.py --style && python qa.py", own=own) == [("lint", "passed"), ("tests", "passed")]


def test_a_commit_and_a_push_name_their_hash():
    runs = checks_in("git commit -m a && git push", "[main 1a2b3c4] a\n   0000aaa..1a2b3c4  main -> main", 0)
    assert [run.commit for run in runs] == ["1a2b3c4", "1a2b3c4"]


WORDS = ["pytest", "npm", "run", "test", "make", "git", "-C", "python", "-m", "|", "&&", "||", ";", "echo", "$?", "'"]


@given(st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join), st.text(), st.sampled_from([0, 1, None]))
def test_any_line_and_output_give_runs_in_order(line, output, exit_code):
    positions = [run.position for run in checks_in(line, output, exit_code)]
    assert positions == sorted(positions)
