"""Bash itself says what a line runs, before and after it is masked."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from talkak.actors.common.masking import MASK, mask, mask_arguments, mask_command
from talkak.actors.common.shell import parse

NAMES = st.sampled_from(["API_KEY", "SECRET_KEY", "password", "DB_PASS", "--token", "Authorization: Bearer"])
VALUES = st.sampled_from(["", "test", "hunter2", "Zx9fake8Qw", "$HOME", "$(one a)", "`two`", "a${B}c9", "x9$(three)y"])
PIECES = st.one_of(
    st.builds("{}={}".format, NAMES, VALUES),
    st.builds("{} {}".format, NAMES, VALUES),
    st.builds("{}: {}".format, NAMES, VALUES),
    st.builds("-p{}".format, VALUES),
    st.builds("https://me:{}".format, VALUES),
    st.builds("{}@host".format, VALUES),
    st.sampled_from(["login", "-p", "-u me:", "done", "-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----"]),
)
WORDS = st.builds(str.format, st.sampled_from(["{}", '"{}"', "'{}'", '"{}"x9', "KEY='{}'", 'TOKEN="{}"']), PIECES)
PROGRAMS = st.sampled_from(["one", "two", "r2d2", "Three9", "mysql", "docker", "curl", "SECRET_KEY=test one"])
COMMANDS = st.builds(lambda program, words: " ".join([program, *words]), PROGRAMS, st.lists(WORDS, max_size=3))
OPERATORS = st.sampled_from([";", "; ", "&&", " && ", " || ", "|", "\n", ">out;", " > e; "])
LINES = st.builds(
    lambda first, rest: first + "".join(map("".join, rest)),
    COMMANDS,
    st.lists(st.tuples(OPERATORS, COMMANDS), max_size=3),
)


def structure(line):
    return [(one.program, one.then, one.writes, len(one.uses), len(one.argv)) for one in parse(line.replace(MASK, "x"))]


@settings(max_examples=400)
@given(LINES)
def test_masking_never_changes_programs_operators_or_substitutions(line):
    masked = mask_command(line)
    assert structure(masked) == structure(line)
    for syntax in [";", "&", "|", ">", "\n", "$(", "${", "$HOME", "`", '"', "'"]:
        assert "'" in line or masked.count(syntax) == line.count(syntax)


@settings(max_examples=60)
@given(line=LINES)
def test_bash_runs_the_same_programs_for_a_masked_line(line, tmp_path_factory):
    def programs(text):
        script = f'PATH=/none; command_not_found_handle() {{ echo "$1" >&2; }}\n{text}'
        ran = subprocess.run(["bash", "-c", script], cwd=folder, env={"HOME": "home"}, capture_output=True, text=True)
        return sorted(ran.stderr.split())

    folder = tmp_path_factory.mktemp("line")
    assert programs(mask_command(line)) == programs(line)


@pytest.mark.parametrize(
    ("line", "masked"),
    [
        ("export SECRET_KEY=test;pytest", "export SECRET_KEY=«»;pytest"),
        ("TOKEN=abc123;R2", "TOKEN=«»;R2"),
        ("bash -c 'TOKEN=abc123;R2'", "bash -c 'TOKEN=«»;R2'"),
        ("bash <<EOF\nTOKEN=abc123&R2\nEOF", "bash <<EOF\nTOKEN=«»&R2\nEOF"),
        ('PASSWORD="abc123$tail" run', 'PASSWORD="«»$tail" run'),
        ("PASSWORD='a; b $(c)' run", "PASSWORD='«»' run"),
        ("cat > .env <<'E'\nPASSWORD=a&B2;C\nE", "cat > .env <<'E'\nPASSWORD=«»\nE"),
        ("SECRET=rm; $SECRET -rf src", "SECRET=rm; $SECRET -rf src"),
        ("SECRET='rm -rf src'; eval $SECRET", "SECRET='rm -rf src'; eval $SECRET"),
        ("PASSWORD=date sudo make test", "PASSWORD=«» sudo make test"),
        ("gh" + "p_" + "a1" * 18, "«»"),
    ],
)
def test_a_mask_ends_where_the_shell_ends_the_value(line, masked):
    assert mask_command(line) == masked.replace("«»", MASK)


@pytest.mark.parametrize("masker", [mask, mask_command])
def test_a_script_full_of_secrets_is_masked_throughout(masker):
    script = "".join(f"TOKEN=secret{number}x;R{number} -f\n" for number in range(3000))
    assert masker(script) == "".join(f"TOKEN={MASK};R{number} -f\n" for number in range(3000))


def test_an_argument_is_masked_for_the_program_that_gets_it():
    words = ["sshpass", "-p", "a; b", "tool", "--password", "hunter2", "say 'API_KEY=abc123'", ""]
    assert mask_arguments(words) == ["sshpass", "-p", MASK, "tool", "--password", MASK, f"say 'API_KEY={MASK}'", ""]
