"""Only an agent's own folder names it, so that adding an agent touches no other code."""

import re

from talkak.actors.agents import AGENTS
from talkak.actors.agents.manifest import vendors
from tests.support.programs import REPO

# The released name of an actor, and the product's description in one line.
ALLOWED = re.compile(r"claude_wrapper|control room for Claude Code and Codex agents")


def files_that_name_an_agent():
    words = "|".join(re.escape(word) for vendor in vendors() for word in (vendor.id, vendor.name))
    # An underscore ends a word too, as in the name of a variable.
    name = re.compile(rf"(?<![a-z])({words})(?![a-z])", re.IGNORECASE)
    for path in (path for top in ("actors", "proto", "ui") for path in (REPO / top).rglob("*")):
        relative = path.relative_to(REPO)
        if any(relative.is_relative_to(f"actors/agents/{agent}") for agent in AGENTS):
            continue
        is_code = path.suffix in (".py", ".md") or path.parent.name == "scripts"
        if is_code and name.search(ALLOWED.sub("", path.read_text())):
            yield str(relative)


def test_no_code_outside_its_folder_names_an_agent():
    assert list(files_that_name_an_agent()) == []
