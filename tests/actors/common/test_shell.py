import contextlib
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkak.actors.common.shell import TooComplex, parse, unwrap


def lines(text, **options):
    return [" ".join(command.argv) for command in parse(text, **options)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a && b || c; d & e\nf", ["a", "b", "c", "d", "e", "f"]),
        ("A=1 env -u B X=1 sudo -u me timeout -s 9 5 nice -n 3 git push", ["git push"]),
        ("sh -c 'a | b' && bash -euo pipefail -c \"c 'd'\"", ["a", "b", "c d"]),
        ("bash -lc 'rm \"$1\"' _ x", ["rm x"]),
        ("eval 'a b'", ["a b"]),
        ("echo \"a && b\" '; c' # d", ["echo a && b ; c"]),
        ('echo "x $(a) `b`"', ["a", "b", "echo x $(a) `b`"]),
        ("g\"i\"t pu\\sh $'-f'", ["git push -f"]),
        ("git push \\\n  --force", ["git push --force"]),
        ("git push 2>/dev/null --force", ["git push --force"]),
        ("cat > f <<'E'\nrm -rf /\n$(a)\nE\nb", ["cat", "b"]),
        ("cat <<E && b\n$(a)\nE", ["a", "cat", "b"]),
        ("bash <<E\na\nE", ["a"]),
        ("cat <<E | sh\na\nE", ["cat", "a"]),
        ("echo 'a b' | sh", ["echo a b", "a b"]),
        ("sh <<< 'a b'", ["a b"]),
        ("bash script.sh -c", ["bash script.sh -c"]),
        ("if a; then b; else c; fi; while d; do e; done; case x in x) f;; esac; g() { h; }", list("abcdefh")),
        ("for d in x y; do rm $d; done", ["rm x", "rm y"]),
        ('F="-f origin"; export D=x; git push $F "$D/${D} $OTHER"', ["git push -f origin x/x $OTHER"]),
        ("command -v rm", ["command -v rm"]),
        ('echo "결제\n  완료"', ["echo 결제\n  완료"]),
        ("", []),
    ],
)
def test_finds_the_commands_that_run(line, expected):
    assert lines(line) == expected


@pytest.mark.parametrize(
    ("line", "then", "hidden"),
    [
        ("t", "", False),
        ("t;", "", False),
        ("t && a | b", "&&", False),
        ("cd x && t 2>&1 | tail", "|", True),
        ("set -o pipefail; t | tail", "|", False),
        ("t || true", "||", True),
        ("t && a || b", "&&", True),
        ("t; a", ";", True),
        ("set -eu\nt\na", ";", False),
        ("t &", "&", True),
        ("! t", "", True),
        ("(a; t) | tail", "|", True),
        ("sh -c 't' && a", "&&", False),
        ("echo $(t)", "", True),
    ],
)
def test_knows_when_a_failure_is_hidden(line, then, hidden):
    (found,) = [command for command in parse(line) if command.program == "t"]
    assert (found.then, found.hidden) == (then, hidden)


def test_a_step_before_a_redirected_pipe_is_not_in_the_pipe():
    first, second, third = parse("a && b 2>&1 | c > out")
    assert not first.hidden
    assert third.fed_by == (second,)
    assert (second.writes, third.writes) == ((), ("out",))


def test_follows_the_folder():
    line = "a; cd sub; a; (cd /x; a); a; cd -; a; cd ~/y; a; env -C z a; cd $D; a"
    folders = [c.cwd for c in parse(line, "/p", {"HOME": "/h"}) if c.program == "a"]
    assert folders == ["/p", "/p/sub", "/x", "/p/sub", "/p", "/h/y", "/h/y/z", None]


@pytest.mark.parametrize(
    "line", ["uv run --with x pytest -q", "npx -y pytest -q", ".venv/bin/python3.12 -m pytest -q", "pytest -q"]
)
def test_unwraps_runners(line):
    assert unwrap(line.split()) == ("pytest", "-q")


@pytest.mark.parametrize(
    "line", ["x" * 2**21, "$(" * 500 + "a" + ")" * 500, "a;" * 30_000, "a=xx;" + "a=$a$a;" * 60], ids=range(4)
)
def test_refuses_a_line_past_the_limits(line):
    with pytest.raises(TooComplex):
        parse(line)


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), max_size=5))
def test_quoted_text_stays_text(words):
    assert [command.argv for command in parse(shlex.join(["echo", *words]))] == [("echo", *words)]


@given(st.lists(st.sampled_from([*"a'\"`$(){}<>|&;!=\\\n #", "<<E", "sh -c ", "for x in ", "do ", "cd "]), max_size=30))
def test_any_text_gives_named_commands(parts):
    with contextlib.suppress(TooComplex):
        assert all(command.argv[0] for command in parse("".join(parts)))
