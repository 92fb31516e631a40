"""Which files can change the outcome of a check, by their paths from the top of the tree."""

import re
from functools import lru_cache

from talkak.actors.agents.manifest import vendors

_AGENT_FOLDERS = "|".join(re.escape(folder) for vendor in vendors() for folder in vendor.config_folders)
# What tools write, in a project that forgot to ignore it.
_GENERATED = re.compile(
    r"(?:.*/)?(?:(?:__pycache__|node_modules|htmlcov|test-results|playwright-report|[^/]*\.egg-info"
    r"|\.(?:\w*_cache|cache|venv|tox|nox|hypothesis|nyc_output|next|turbo|gradle))/.*"
    r"|[^/]*\.(?:py[co]|tsbuildinfo|sw[op]|orig|rej|bak|lcov)|[^/]*~|\.#[^/]*|\.DS_Store|\.eslintcache|nohup\.out"
    r"|\.coverage(?:\.[^/]*)?|coverage\.(?:xml|json|out)|junit[^/]*\.xml)"
    r"|(?:coverage|target/(?:debug|release))/.*"
)
_ABOUT_THE_PROJECT = re.compile(
    r"(?i)(?:.*/)?(?:(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|CHANGES|CODEOWNERS|CONTRIBUTING|NOTES?|TODO)"
    r"(?:[-_]\w+)?(?:\.(?:md|rst|txt))?|\.git(?:ignore|attributes|keep)|.*\.example|mkdocs\.yml)"
    rf"|(?:docs?|\.github|{_AGENT_FOLDERS}|\.vscode|\.idea)/.*"
)
_SCRATCH = re.compile(r"(?i)(?:tmp|temp|scratch)/.*|(?:tmp|temp|scratch|debug|repro)(?:[_.-][^/]*)?")
# Checks read any file in these folders, whatever its type.
_INPUT_FOLDER = re.compile(
    r"(?i)(?:^|/)_*(?:fixtures?|test_?data|goldens?|expected|[\w.-]*snapshots?|templates?|prompts?|resources)_*/"
    r"|(?:^|/)(?:tests?|specs?)/(?:.*/)?data/"
)
_CODE_FOLDER = re.compile(r"(?i)(?:^|/)_*(?:tests?|specs?|src|lib)_*/")
_TEST_FOLDER = re.compile(r"(?i)(?:^|/)_*(?:tests?|specs?)_*/")
_TEST_OUTPUT = re.compile(r"(?i)(?:^|/)_*(?:screenshots?|videos?|logs?|out(?:put)?|reports?|results?)_*/")
_PROSE = re.compile(
    r"(?i).*\.(?:md|mdx|markdown|rst|adoc)"
    r"|(?:.*[/_.-])?(?:plan|summary|out(?:put)?|log|msg|message|body|results?|report)(?:[_.-][^/]*)?\.txt"
)
_PICTURE_OR_LOG = re.compile(r"(?i).*\.(?:log|png|jpe?g|gif|webp|svg|pdf|mp4|webm)")
_CODE = re.compile(
    r".*\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|rs|go|java|kts?|scala|c|h|cc|[ch]pp|cs|rb|php|swift|dart|exs?|sh|sql|toml)"
)
_REPORT = re.compile(
    r"(?i)(?<![a-z])(?:reports?|results?|coverage|output|cache|lock)(?![a-z])|go\.sum|\.(?:db|sqlite3?|out|prof)$"
)
_BUILD_FOLDER = re.compile(r"(?:^|/)(?:build|dist|out|target)/")


@lru_cache(maxsize=10_000)
def matters(path: str) -> bool:
    if _GENERATED.fullmatch(path) or _ABOUT_THE_PROJECT.fullmatch(path) or _SCRATCH.fullmatch(path):
        return False
    if _INPUT_FOLDER.search(path) or (_TEST_FOLDER.search(path) and not _TEST_OUTPUT.search(path)):
        return True
    return not _PICTURE_OR_LOG.fullmatch(path) and (not _PROSE.fullmatch(path) or bool(_CODE_FOLDER.search(path)))


def is_throwaway(path: str) -> bool:
    return bool(_GENERATED.fullmatch(path) or _SCRATCH.fullmatch(path) or path.endswith(".log"))


def is_code(path: str) -> bool:
    return bool(_CODE.fullmatch(path))


def is_scratch_code(path: str) -> bool:
    """Such a name is mostly a trial script's, but `debug.py` may be a module of the project."""
    return bool(_SCRATCH.fullmatch(path) and _CODE.fullmatch(path))


def is_output(path: str, *, added: bool) -> bool:
    """Whether a file that changed while a program ran was written by that program, and not by someone's editor."""
    if is_code(path):
        return added and bool(_BUILD_FOLDER.search(path))
    if _INPUT_FOLDER.search(path):
        return added and "snap" in path
    return added or bool(_REPORT.search(path) or _BUILD_FOLDER.search(path))
