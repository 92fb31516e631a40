"""Which files can change the outcome of a check."""

import re

from talkak.actors.agents.manifest import vendors

_AGENT_FOLDERS = "|".join(re.escape(folder) for vendor in vendors() for folder in vendor.config_folders)
_NOT_SOURCE = re.compile(
    r"(?i)(?:.*/)?(?:(?!requirements|constraints|CMakeLists)[^/]*\.(?:md|mdx|markdown|rst|adoc|txt|log|png|jpe?g|gif|svg|pdf)"
    r"|(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGELOG|CHANGES|CODEOWNERS)(?:-\w+)?|\.git(?:ignore|attributes)|.*\.example|mkdocs\.yml)"
    rf"|(?:docs?|\.github|{_AGENT_FOLDERS}|\.vscode|\.idea|tmp|temp|scratch)/.*"
    r"|(?:tmp|temp|scratch|debug|repro)(?:[_.-][^/]*)?"
)


def matters(path: str) -> bool:
    """`path` is from the top of the tree."""
    return not _NOT_SOURCE.fullmatch(path)
