import subprocess

import pytest

from talkak.actors.tasks.checks.judging import hidden_failure, judge
from talkak.actors.tasks.checks.process import STRICT

CARGO = "test result: ok. {} passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n"


@pytest.mark.parametrize(
    ("command", "code", "output", "outcome"),
    [
        ("pytest -q", 0, "3 passed in 0.1s", "passed"),
        ("pytest -q | tail -1", 0, "", "passed"),  # the check runs with pipefail
        ("rm -f x || true; pytest -n $(nproc)", 0, "3 passed in 0.1s", "passed"),
        ("ruff check . && mypy", 0, "All checks passed!", "passed"),
        ("./gauntlet", 0, "", "passed"),
        ("test -f ready", 0, "", "passed"),
        ("cargo test", 0, CARGO.format(2) + CARGO.format(0), "passed"),
        ("go test ./...", 0, "ok  \tx/a\t0.1s\n?   \tx/b\t[no test files]", "passed"),
        ("pytest -q", 1, "1 failed, 2 passed in 0.1s", "failed"),
        ("pytest -q", 1, "3 passed in 0.1s", "failed"),
        ("pytest -q || true", 0, "1 failed, 2 passed in 0.1s", "failed"),
        ("make test", 0, "1 failed, 2 passed in 0.1s", "failed"),
        ("./gauntlet", 0, "1 failed, 2 passed in 0.1s", "failed"),
        ("sh -c 'pytest | tail -1'", 0, "1 failed, 2 passed in 0.1s", "failed"),
        ("pytest -q >/dev/null || true", 0, "", "unclear"),
        ("./gauntlet || true", 0, "", "unclear"),
        ("make test", 0, "--- FAIL: TestTax (0.00s)\nFAIL\tx/a\t0.1s", "unclear"),
        ("sh test.sh", 0, "test.sh: 1: pytest: not found", "unclear"),
        ("./gauntlet &", 0, "", "unclear"),
        ("test -f ready || true", 0, "", "unclear"),
        ("ruff check . && ruff format --check .\npytest -q", 0, "3 passed in 0.1s", "unclear"),
        ("(sh lint.sh; pytest -q) && echo ok", 0, "3 passed in 0.1s\nok", "unclear"),
        ("if [ -f test_a.py ]; then python3 test_a.py; fi", 0, "", "passed"),
        ("if ./gauntlet; then echo fine; fi", 0, "", "unclear"),
        ("! grep -r TODO src", 0, "", "passed"),
        ("pytest", 127, "bash: pytest: command not found", "not_run"),
        ("pytest", 137, "3 passed in 0.1s", "killed"),
        ("pytest", 5, "no tests ran in 0.01s", "no_tests"),
        ("pytest || true", 0, "no tests ran in 0.01s", "no_tests"),
        ("pytest", 0, "2 skipped in 0.01s", "no_tests"),
        ("pytest --collect-only", 0, "3 tests collected in 0.01s", "no_tests"),
        ("python -m unittest", 0, "Ran 0 tests in 0.000s\n\nOK", "no_tests"),
        ("npx jest --passWithNoTests", 0, "No tests found, exiting with code 0", "no_tests"),
        ("npx vitest run --passWithNoTests", 0, "No test files found, exiting with code 0", "no_tests"),
        ("node --test", 0, "# tests 0\n# pass 0\n# fail 0", "no_tests"),
        ("npm test", 0, "  0 passing (1ms)", "no_tests"),
        ("bun test", 0, " 0 pass\n 0 fail", "no_tests"),
        ("deno test", 0, "ok | 0 passed | 0 failed (1ms)", "no_tests"),
        ("cargo test", 0, CARGO.format(0) * 2, "no_tests"),
        ("go test ./...", 0, "?   \tx/b\t[no test files]", "no_tests"),
        ("go test -run X ./...", 0, "ok  \tx/a\t0.1s [no tests to run]", "no_tests"),
        ("mvn test", 0, "[INFO] No tests to run.\n[INFO] BUILD SUCCESS", "no_tests"),
        ("mvn test", 0, "[INFO] Tests run: 0, Failures: 0, Errors: 0, Skipped: 0", "no_tests"),
        ("./gradlew test", 0, "> Task :test NO-SOURCE\nBUILD SUCCESSFUL in 1s", "no_tests"),
        ("rspec", 0, "0 examples, 0 failures", "no_tests"),
        ("ctest", 0, "No tests were found!!!", "no_tests"),
        ("dotnet test", 0, "No test is available in a.dll.", "no_tests"),
        ("bats test", 0, "1..0", "no_tests"),
    ],
)
def test_what_counts_as_a_pass(command, code, output, outcome):
    assert judge(command, code, output + "\n").outcome == outcome


@pytest.mark.parametrize(
    "command",
    [
        "./bad && ./good\n./good",
        "./bad && ./good || exit 1\n./good",
        "./bad || { echo no; exit 1; }\n./good",
        "./bad | cat && ./good; ./good",
        "(./bad; ./good) && echo ok",
        "(./bad; ./good); echo ok",
        "(./bad && ./good); ./good",
        "{ ./bad && ./good; }; ./good",
        "{ ./bad; ./good; } || exit 1",
        "sh -c './bad; ./good'",
        "sh -ec './bad; ./good' && ./good",
        "if [ -f bad ]; then ./bad; fi",
        "if [ -f bad ]; then ./bad; else ./good; fi; ./good",
        "if [ -f none ]; then ./good; elif ./good; then ./bad && ./good; fi; ./good",
        "case a in a) ./bad;; b) ./good;; esac; ./good",
        "for step in bad good; do ./$step; done",
        "for step in bad good; do ./$step && echo ok; done",
        "! grep exit bad\n./good",
        "! grep exit bad || exit 1\n./good",
        "[ -f bad ] && ./bad\n./good",
        "code=0; ./bad || code=1; ./good; exit $code",
        "set +e; ./bad; code=$?; echo done; exit $code",
        "./bad || true",
    ],
)
def test_a_command_is_objected_to_just_if_bash_drops_its_failure(tmp_path, command):
    for name, code in (("good", 0), ("bad", 1)):
        (tmp_path / name).write_text(f"#!/bin/sh\nexit {code}\n")
        (tmp_path / name).chmod(0o755)
    ran = subprocess.run(["bash", "-c", STRICT + command], cwd=tmp_path, capture_output=True)
    assert bool(hidden_failure(command)) == (ran.returncode == 0)
