"""Knows a check by its command: what it checks, and whether it was narrowed to a part."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from posixpath import basename
from typing import Literal

from talkak.actors.common.checks.packages import paths_among, split_packages
from talkak.actors.common.shell import unwrap

Kind = Literal["tests", "build", "lint", "types", "commit", "push"]
CODE_KINDS: tuple[Kind, ...] = ("tests", "build", "lint", "types")
MAX_WRAPPED_WORDS = 100


@dataclass(frozen=True)
class Runner:
    name: str
    kind: Kind
    language: str = ""  # empty if it may run anything, as make does
    also: tuple[Kind, ...] = ()  # what else must have been in order for it to pass
    only: tuple[str, ...] = ()  # the arguments that narrow it
    indirect: bool = False  # a target or a script, known only by its name
    packages: tuple[str, ...] = ()  # the packages, or a linter's or compiler's paths, that it is confined to


def _table(kind: Kind, language: str, names: str, also: tuple[Kind, ...] = ()) -> list[Runner]:
    return [Runner(name, kind, language, also) for name in names.split(", ")]


_COMPILES: tuple[Kind, ...] = ("build", "types")
_RUNNERS = {
    runner.name: runner
    for runner in (
        *_table("tests", "python", "pytest, py.test, unittest, nose2, manage.py test, django-admin test, hatch test"),
        *_table("tests", "python", "tox, nox", ("lint", "types")),
        *_table("lint", "python", "ruff, ruff check, ruff format, black, pylint, lint-imports, bandit"),
        *_table("lint", "python", "flake8, pyflakes, pycodestyle, isort"),
        *_table("types", "python", "mypy, dmypy, pyright, basedpyright, ty check, pyrefly check, pyre"),
        *_table("build", "python", "build, uv build, poetry build, hatch build, mkdocs build, sphinx-build"),
        *_table("build", "python", "py_compile, compileall"),
        *_table("tests", "javascript", "jest, vitest, mocha, ava, tap, jasmine, node --test, tsx --test, bun test"),
        *_table("tests", "javascript", "deno test, playwright test, cypress run, ng test, react-scripts test, karma"),
        *_table("lint", "javascript", "eslint, stylelint, standard"),
        *_table("lint", "javascript", "prettier, biome, oxlint, next lint, ng lint, deno lint"),
        *_table("types", "javascript", "tsc, tsgo, vue-tsc", ("build",)),
        *_table("types", "javascript", "svelte-check, deno check, flow check, astro check"),
        *_table("build", "javascript", "vite build, next build, nuxt build, astro build, ng build", ("types",)),
        *_table("build", "javascript", "webpack, rollup, esbuild, tsup, parcel build, react-scripts build, bun build"),
        *_table("tests", "rust", "cargo test, cargo t, cargo nextest", _COMPILES),
        *_table("build", "rust", "cargo build, cargo b, cargo check, cargo c, rustc", ("types",)),
        *_table("lint", "rust", "cargo clippy", _COMPILES),
        *_table("lint", "rust", "cargo fmt, rustfmt"),
        *_table("tests", "go", "go test, gotestsum, ginkgo", _COMPILES),
        *_table("build", "go", "go build", ("types",)),
        *_table("lint", "go", "go vet, staticcheck, golangci-lint", _COMPILES),
        *_table("lint", "go", "gofmt"),
        *_table("build", "java", "javac, kotlinc", ("types",)),
        *_table("tests", "other", "rspec, rails test, phpunit, artisan test, bats, ctest, meson test, flutter test"),
        *_table("tests", "other", "dotnet test, swift test, sbt test, bazel test, dart test", _COMPILES),
        *_table("tests", "other", "mix test", ("build",)),
        *_table("tests", "other", "pest, paratest"),
        Runner("xcodebuild test", "tests", "other", _COMPILES),
        *_table("types", "other", "mix dialyzer, phpstan, psalm, srb tc", ("lint",)),
        *_table("build", "other", "dotnet build, swift build, bazel build, xcodebuild, cmake --build", ("types",)),
        *_table("build", "other", "ninja, docker build, mix compile, sbt compile"),
        *_table("build", "other", "gcc, g++, cc, clang, clang++"),
        *_table("lint", "other", "shellcheck, yamllint, hadolint, actionlint, markdownlint"),
        *_table("lint", "other", "rubocop, swiftlint, clang-tidy, flutter analyze, dart analyze"),
        *(Runner(f"{name} run", "lint", indirect=True) for name in ("pre-commit", "prek")),
        *_table("commit", "", "git commit, git cherry-pick, git revert, jj commit"),
        *_table("push", "", "git push, jj git push"),
    )
}
_TASK_RUNNERS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "turbo", "nx", "lerna", "deno"), "javascript"),
    **dict.fromkeys(("mvn", "mvnw", "gradle", "gradlew", "ant"), "java"),
    **dict.fromkeys(("make", "gmake", "just", "task", "rake", "poe", "invoke", "mise"), ""),
}
# What the name of a target or a script says that it does, by the first pattern that matches.
_TASK_NAMES: tuple[tuple[str, Kind, tuple[Kind, ...]], ...] = (
    (r"lint|clippy|checkstyle|spotless|detekt|\bvet\b|(fmt|format|style)\W?check|check\W?(fmt|format)", "lint", ()),
    (r"type\W?check|check\W?types|\b(types|typing|tsc|mypy|pyright)\b", "types", ("build",)),
    (r"\b(build|compile|bundle|dist|assemble\w*|compile(java|kotlin)|bootjar)\b", "build", ("types",)),
    (r"tests?\b|\b(t|specs?|e2e|coverage|cov|jest|vitest)\b", "tests", ()),
    (r"\b(checks?|ci|verify|validate|qa|precommit)\b", "tests", ("build", "lint", "types")),
)  # fmt: skip
_WHOLE_TASK = re.compile(r"(?:\W|run|all|full|tests?|t|ci|cov|coverage|once|checks?|verify|validate|qa|specs?|sh|py)*")
# Programs that neither run the project's code nor, unless redirected, change its files.
_LOOKING = (
    "cd pushd popd pwd ls cat head tail less grep egrep rg wc sort uniq cut tr echo printf true : test [ export set"
    " source . which type file stat du df diff tree date sleep jq env ps nl tee mkdir basename dirname exit"
)
LOOKING = frozenset(_LOOKING.split())
_NO_TOOLS = LOOKING | {
    "rm",
    "rmdir",
    "mv",
    "cp",
    "ln",
    "touch",
    "find",
    "fd",
    "git",
    "gh",
    "code",
    "open",
    "man",
    "ssh",
}
# What these run, runs on other files than the working tree's.
REMOTE = frozenset({"ssh", "kubectl", "oc", "gcloud", "aws", "fly", "heroku", "vagrant", "glab", "curl", "tmux"})
_NO_WRAPPERS = _NO_TOOLS | REMOTE | {"pkill", "pgrep", "killall", "whereis", "command", "hash", "sed", "awk", "tldr"}
_HANDS_OVER = ("run", "exec", "x", "proxy", "--", "-c", "--command", "--run")
NO_RUN = {"--help", "-h", "--version", "--collect-only", "--co", "--dry-run", "--listTests", "--no-run", "--init"}
_NARROWING = re.compile(
    r"(-k|-m|-t|-g|-run|-short|-pl|-Dtest|--(lf|last-failed|deselect|ignore|tests?|testNamePattern|testPathPatterns?"
    r"|test-name-pattern|grep|filter|onlyChanged|changed|findRelatedTests|package|lib|doc|bin|skip|shard))(=|$)"
)
_TAKES_VALUE = re.compile(
    r"-[cCnoprsWjFef]|-(count|timeout|tags|coverprofile|parallel)|--(cov(-report|-config)?|tb|maxfail|durations|color"
    r"|timeout|rootdir|junitxml|config|reporter|maxWorkers|workers|features|target|manifest-path|test-threads|profile"
    r"|settings|dist|environment|env|require|jobs|prefix|dir|cwd|directory|log-level|retries|root|import"
    r"|test-dir|preset|configuration|verbosity|logger)"
)
_WHOLE_SUITE = re.compile(r"\.?/?(\.\.\.|\.|(\S+/)?(tests?|specs?|__tests__)|src|run|discover|\S+\.slnx?)?/?(\*\S*)?")


def identify(argv: Sequence[str], own: Mapping[Kind, Sequence[Sequence[str]]]) -> Runner | None:
    """`own` holds a project's own checks, each as the words that its command starts with."""
    if not argv or NO_RUN.intersection(argv):
        return None
    words = [basename(argv[0]), *argv[1:]]
    if runner := _own(words, own):
        return runner
    if words[0] in ("python", "python3", "bash", "sh", "node", "coverage") and (inner := _interpreted(words)):
        return identify(inner, own)
    if words[0] in ("docker", "docker-compose", "podman") and {"run", "exec"}.intersection(words[:4]):
        inside = (identify(words[n:], own) for n in range(3, min(len(words), 20)) if words[n] in _PROGRAMS)
        return next(filter(None, inside), None)
    packages, words = split_packages(words)
    runner = _known(words) or _task(words) or _wrapped(words, own) or _script(argv[0], words[1:]) or _by_verb(words)
    if runner and packages:
        only = (*(f"--package {name}" for name in packages), *runner.only) if runner.kind == "tests" else ()
        return replace(runner, only=only, packages=packages)
    return runner


def _wrapped(words: list[str], own: Mapping[Kind, Sequence[Sequence[str]]]) -> Runner | None:
    """A known check that an unknown program starts, as in `rtk git commit` or `doppler run -- pytest`."""
    if words[0] in _NO_WRAPPERS or len(words) < 2:
        return None
    directly = [1] if words[0] not in _PROGRAMS else []
    starts = directly + [n + 1 for n, word in enumerate(words[:-1][:12]) if word in _HANDS_OVER]
    inner = next((command for n in starts if basename((command := unwrap(words[n:]))[0]) in _PROGRAMS), None)
    return identify(inner, own) if inner and len(words) <= MAX_WRAPPED_WORDS else None


_PROGRAMS = {name.split()[0] for name in _RUNNERS} - {"build"} | set(_TASK_RUNNERS)


def _own(words: list[str], own: Mapping[Kind, Sequence[Sequence[str]]]) -> Runner | None:
    """By the longest start that fits. What follows it does not narrow it, as its options are unknown."""
    fitting = (
        start for starts in own.values() for start in starts if words[: len(start)] == [basename(start[0]), *start[1:]]
    )
    if not (start := max(fitting, key=len, default=None)):
        return None
    kind, *also = (kind for kind in own if start in own[kind])
    return Runner(" ".join(start), kind, also=tuple(also), only=_filters(words[len(start) :]), indirect=True)


def _interpreted(words: list[str]) -> list[str]:
    if "-m" in words[1:4]:
        return words[words.index("-m") + 1 :]
    return [f"./{words[1]}", *words[2:]] if len(words) > 1 and not words[1].startswith("-") else []


def _known(words: list[str]) -> Runner | None:
    program, rest = words[0], words[1:]
    while program in ("git", "go", "cargo") and rest and rest[0].startswith(("-", "+")):
        rest = rest[2 if rest[0] in ("-C", "-c") else 1 :]
    if program == "node" and "--test" in rest:
        rest = ["--test", *(word for word in rest if word != "--test")]
    if program == "xcodebuild" and "test" in rest:
        rest = ["test", *(word[1:] for word in rest if word.startswith(("-only-testing", "-skip-testing")))]
    for length in (2, 1, 0):
        if len(rest) >= length and (runner := _RUNNERS.get(" ".join([program, *rest[:length]]))):
            rest = rest[length:]
            paths = paths_among(_operands(rest)) if runner.kind in ("lint", "types", "build") else ()
            return replace(runner, only=_narrowed(runner.kind, rest), packages=paths)
    return None


def _task(words: list[str]) -> Runner | None:
    program, rest = words[0], words[1:]
    language = _TASK_RUNNERS.get(program)
    if language is None:
        return None
    targets = [word for word in _operands(rest) if word not in ("run", "run-script", "task") and "=" not in word]
    if language == "java":
        return _java(program, targets, rest)
    if language == "javascript":
        if not targets or targets[0] in ("ci", "install", "i", "add", "remove", "uninstall", "view", "ls", "why"):
            return None
        if program in ("turbo", "nx"):
            return _several_targets(program, rest)
        if targets[0] in ("turbo", "nx", "exec"):
            return identify(rest[rest.index(targets[0]) + (targets[0] == "exec") :], {})
        after = rest[rest.index(targets[0]) + 1 :]
        runner = _known([targets[0], *after]) if targets[0] != "build" else None
        runner = runner or _named(f"{program} {targets[0]}", targets[0], language, after)
        return runner and replace(runner, only=runner.only or _filters(rest))
    if program.endswith("make") and ("-n" in rest or set(targets) <= {"all", "clean"}):
        return (
            None if "-n" in rest or targets == ["clean"] else Runner(program, "build", also=("types",), indirect=True)
        )
    found = [runner for target in targets if (runner := _named(f"{program} {target}", target, language, []))]
    return _joined(found)


def _several_targets(program: str, rest: list[str]) -> Runner | None:
    """As in `turbo run lint test`, `nx run-many -t lint,test` and `nx test shop`."""
    words = [part for word in rest if word[:1] != "-" or "target" in word for part in re.split("[,=]", word)]
    found = [runner for word in words if (runner := _named(f"{program} {word}", word, "javascript", []))]
    runner = _joined(found)
    if runner and program == "nx" and "run-many" not in words and runner.kind == "tests":
        return replace(runner, only=runner.only or tuple(word for word in words if word not in ("run", "test")))
    return runner


def _joined(found: list[Runner]) -> Runner | None:
    found = sorted(found, key=lambda one: one.kind == "tests")  # only tests say how far they were narrowed
    kinds = dict.fromkeys(kind for runner in found for kind in (runner.kind, *runner.also))
    return replace(found[-1], also=tuple(kind for kind in kinds if kind != found[-1].kind)) if found else None


def _java(program: str, targets: list[str], rest: list[str]) -> Runner | None:
    """Maven's phases and Gradle's tasks include the ones before them."""
    line, goals = " ".join(rest), {target.rpartition(":")[2] for target in targets}
    tested = any(re.search(r"(?i)test$|^(verify|package|install|check|build)$", goal) for goal in goals)
    name = f"{program} {' '.join(targets)}"
    lint = [target for target in targets if re.search(_TASK_NAMES[0][0] + "|pmd", target.lower())]
    if lint and lint == targets:
        return Runner(name, "lint", "java")
    if tested and not re.search(r"-DskipTests(?!=false)|-Dmaven\.test\.skip|(-x|--exclude-task) test", line):
        only = _filters(rest) or tuple(target for target in targets if target.startswith(":"))
        linted = lint or goals & {"verify", "install", "check", "build"}
        return Runner(name, "tests", "java", (*_COMPILES, "lint") if linted else _COMPILES, only)
    return Runner(name, "build", "java", ("types",)) if tested or re.search("compile|assemble|[jJ]ar", line) else None


def _by_verb(words: list[str]) -> Runner | None:
    """Any other tool that is told to `test`, `lint` or `build`."""
    verbs = [word for word in words[1:3] if word in ("test", "lint", "typecheck", "build")]
    if not verbs or words[0] in _NO_TOOLS or not (words[1] in verbs or words[1] in ("run", "xtask", "make")):
        return None
    runner = _named(f"{words[0]} {verbs[-1]}", verbs[-1], "", words[words.index(verbs[-1], 1) + 1 :])
    return runner and replace(runner, also=_COMPILES) if len(verbs) > 1 else runner


def _script(path: str, rest: list[str]) -> Runner | None:
    if "/" not in path or path.startswith(("/usr/", "/bin/")):
        return None
    name = basename(path)
    return _named(name, path if name in ("run", "run.sh") else name, "", rest)


def _named(name: str, task: str, language: str, rest: list[str]) -> Runner | None:
    task = task.lower().replace("_", "-")
    for pattern, kind, also in _TASK_NAMES:
        if re.search(pattern, task):
            part = (task,) if kind == "tests" and not _WHOLE_TASK.fullmatch(task) else ()
            return Runner(name, kind, language, also, part + _narrowed(kind, rest), indirect=True)
    return None


def _narrowed(kind: Kind, rest: Sequence[str]) -> tuple[str, ...]:
    if kind != "tests":
        return ()
    operands = _operands(rest)
    whole = any(_WHOLE_SUITE.fullmatch(word) for word in operands if word not in ("run", "discover"))
    return _filters(rest) + (() if whole else tuple(word for word in operands if not _WHOLE_SUITE.fullmatch(word)))


def _filters(rest: Sequence[str]) -> tuple[str, ...]:
    return tuple(
        word if "=" in word or following.startswith("-") else f"{word} {following}".strip()
        for word, following in zip(rest, [*rest[1:], ""], strict=False)
        if _NARROWING.match(word)
    )


def _operands(rest: Sequence[str]) -> list[str]:
    def is_value(before: str, word: str) -> bool:
        if before == "-s":  # a switch of pytest's, but unittest's start folder
            return "discover" in rest
        return word.isdigit() or bool(_TAKES_VALUE.fullmatch(before) or _NARROWING.fullmatch(before))

    pairs = zip(["", *rest], rest, strict=False)
    return [word for before, word in pairs if not word.startswith("-") and not is_value(before, word)]
