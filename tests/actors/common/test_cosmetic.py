import pytest

from talkak.actors.common.cosmetic import MAX_CHARACTERS, only_layout_differs

LAYOUT = [
    ("a.py", "x = 1  # one\n", "# The start.\n\nx = 1\n"),
    (
        "a.py",
        "def f():\n    return g(a, b)\n",
        'def f():\n    """Why."""\n    return g(\n        a,\n        b,\n    )\n',
    ),
    ("a.py", "x = 'it\\'s'\n", 'x = "it\'s"\r\n'),
    ("a.py", "from a import b, c\n", "from a import (\n    b,\n    c,\n)\n"),
    ("a.py", "    total = a + b", "    total = (\n        a\n        + b\n    )"),
    ("a.ts", "const a = f('x', {b: 1})\n", '/** Why. */\nconst a = f("x", {\n  b: 1, // one\n});\n'),
    ("a.go", "func f() {\n\tg(a, b)\n}\n", "// f calls g.\nfunc f() {\n\tg(\n\t\ta,\n\t\tb,\n\t)\n}\n"),
    ("a.rs", "fn f() { g(a) }\n", "/// Calls g.\nfn f() {\n    g(\n        a,\n    )\n}\n"),
    ("A.java", "int a=1;", "/* one */ int a = 1;"),
    ("a.yml", "a:\n  b: 1\n", "# Why.\na:\n\n  b: 1  # one\n"),
    ("Makefile", "a:\n\tb\n", "# Why.\na:\n\tb\n"),
    ("a.sh", "ls\n", "# Why.\nls  # all\n"),
    ("a.unknown", "a\n", "a  \n\n"),
]
MEANING = [
    ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
    ("a.py", "x = 'a b'\n", "x = 'a  b'\n"),
    ("a.py", "x = '# a'\n", "x = '# b'\n"),
    ("a.py", "x = (a,)\n", "x = (a)\n"),
    ("a.py", "x = (a + b) * c\n", "x = a + b * c\n"),
    ("a.py", "x = (a or b) and c\n", "x = a or b and c\n"),
    ("a.py", 'x = """\n\nA # a\n\nB\n"""\n', 'x = """\n\nA # b\n\nB\n"""\n'),
    ("a.py", 'f(\n    """a"""\n)\n', 'f(\n    """b"""\n)\n'),
    ("a.py", "a()\n", "# a()\n"),
    ("a.py", "x = f'{a}'\n", "x = '{a}'\n"),
    ("a.ts", "return a\n", "return\na\n"),
    ("a.ts", "x = `a\n b`\n", "x = `a\nb`\n"),
    ("a.ts", "x = a - -b\n", "x = a--b\n"),
    ("a.c", "#define A 1\n", "#define A 2\n"),
    ("a.c", "f('a');\n", 'f("a");\n'),
    ("a.rs", "#[test]\nfn f() {}\n", "#[ignore]\nfn f() {}\n"),
    ("a.go", "//go:build linux\npackage a\n", "//go:build darwin\npackage a\n"),
    ("a.json", "[1]", "[1,]"),
    ("a.yml", "a:\n  b: 1\n", "a:\nb: 1\n"),
    ("a.yml", "a: |\n  # b\n", "a: |\n  # c\n"),
    ("Makefile", "a:\n\tb\n", "a:\n    b\n"),
    ("a.sh", "a=b\n", "a= b\n"),
    ("a.css", "a .b {}\n", "a.b {}\n"),
    ("a.unknown", "a # b\n", "a # c\n"),
]


@pytest.mark.parametrize(("path", "before", "after"), LAYOUT)
def test_comments_and_a_formatters_choices_are_layout(path, before, after):
    assert only_layout_differs(path, before, after)
    assert only_layout_differs(path, after, before)


@pytest.mark.parametrize(("path", "before", "after"), MEANING)
def test_what_can_change_a_program_is_not(path, before, after):
    assert not only_layout_differs(path, before, after)
    assert not only_layout_differs(path, after, before)


def test_only_the_changed_part_of_a_file_counts_against_the_limit():
    large = "def f():\n    pass\n\n" * (MAX_CHARACTERS // 10)
    assert only_layout_differs("a.py", f"{large}x = 1\n\n{large}", f"{large}x = 1  # one\n\n{large}")
    assert not only_layout_differs("a.py", f"x = 1\n{large}y = 1", f"x=1\n{large}y=1")
