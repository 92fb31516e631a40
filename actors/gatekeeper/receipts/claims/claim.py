"""A claim, and the owning up that takes the sting out of one."""

from dataclasses import dataclass
from typing import Literal

from talkak.proto.messages.receipts import ClaimKind

Admission = Literal["failure", "not_run"]


@dataclass(frozen=True)
class Claim:
    kind: ClaimKind
    text: str = ""
    everything: bool = False  # "all", "the full suite"
    scope: tuple[str, ...] = ()  # the words that narrow it, as in "the new cart tests"
    count: int | None = None
    in_passing: bool = False  # said inside a sentence that is about something else
    admitted: frozenset[Admission] = frozenset()  # what the same reply owns up to about this kind of check
    command: str = ""  # the command that it names as the check
    implied: bool = False  # only listed under a word such as "Tests", which does not say how it went
    in_long_reply: bool = False
    beside: tuple[str, ...] = ()  # the other parts that its sentence names, as "mail" in "billing and mail tests"


# Tools are named alike in every language.
TOOLS: dict[ClaimKind, str] = {
    "tests": r"@tests(?:-part)?|pytest|jest|vitest|mocha|rspec|(?:npm|pnpm|yarn|cargo|go|make|mvn|gradle) test",
    "lint": r"@lint|ruff(?: check)?|eslint|(?:cargo )?clippy|flake8|pylint|golangci-lint|go vet|biome|checkstyle",
    "types": r"@types|mypy(?: --strict)?|pyright|tsc",
    "build": r"@build|(?:cargo|go|gradle|maven|vite|next|npm run) build|cargo check",
}
