"""What each figure of the pulse means, the same in the window and the CLI."""

from collections.abc import Callable
from typing import NamedTuple

from talkak.proto.messages.pulse import Figure, Tally
from talkak.ui.text.values import compact


class Measure(NamedTuple):
    title: str
    unit: str
    value: Callable[[Tally], float | None]  # None where there is nothing to divide by
    format: Callable[[float], str]
    parts: Callable[[Tally], str]  # the counts behind the figure

    def text(self, tally: Tally) -> str:
        value = self.value(tally)
        return "–" if value is None else self.format(value)


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


MEASURES: dict[Figure, Measure] = {
    "effort": Measure(
        "Effort", "output tokens", lambda t: t.output_tokens, compact, lambda t: f"{t.output_tokens:,} output tokens"
    ),
    "momentum": Measure(
        "Momentum",
        "active days",
        lambda t: t.active_days,
        compact,
        lambda t: f"{t.prompts:,} prompts, {t.steps:,} steps",
    ),
    "fan_out": Measure(
        "Fan-out",
        "steps per prompt",
        lambda t: _ratio(t.steps, t.prompts),
        "{:.1f}".format,
        lambda t: f"{t.steps:,} steps, {t.prompts:,} prompts",
    ),
    "exploring": Measure(
        "Exploring",
        "reads against edits",
        lambda t: _ratio(t.reads, t.reads + t.edits),
        "{:.0%}".format,
        lambda t: f"{t.reads:,} reads, {t.edits:,} edits",
    ),
    "friction": Measure(
        "Friction",
        "waits and tool errors",
        lambda t: t.waits + t.tool_errors,
        compact,
        lambda t: f"{t.waits:,} waits, {t.tool_errors:,} tool errors",
    ),
    "shipped": Measure(
        "Shipped",
        "commits per prompt",
        lambda t: _ratio(t.commits, t.prompts),
        "{:.2f}".format,
        lambda t: f"{t.commits:,} commits, {t.prompts:,} prompts",
    ),
}
