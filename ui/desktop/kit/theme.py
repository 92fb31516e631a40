"""The one set of colours and type. Read it when painting, so that a change of theme shows at once."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontMetrics

from talkak.proto.messages.status import Attention, State
from talkak.proto.messages.tasks import TaskState

Tone = Literal["text", "muted", "faint", "accent", "info", "success", "warning", "danger", "special"]
Ground = Literal["sidebar", "background", "terminal", "surface", "raised", "border", "selection", "on_accent"]
Style = Literal["body", "strong", "small", "caption", "heading", "title", "figure", "mono"]

UI_FAMILIES = ("Inter", "Adwaita Sans", "Noto Sans", "Ubuntu", "Cantarell")
MONO_FAMILIES = ("JetBrains Mono", "SF Mono", "Menlo", "DejaVu Sans Mono", "Noto Sans Mono", "Liberation Mono")


@dataclass(frozen=True)
class Theme:
    dark: bool
    sidebar: str
    background: str
    terminal: str
    surface: str  # cards and fields
    raised: str  # menus, dialogs and toasts
    border: str
    selection: str
    text: str
    muted: str
    faint: str
    accent: str
    on_accent: str
    info: str
    success: str
    warning: str
    danger: str
    special: str
    ansi: tuple[str, ...]


DARK = Theme(
    dark=True,
    sidebar="#0f1012",
    background="#151619",
    terminal="#151619",
    surface="#1b1d21",
    raised="#222429",
    border="#2a2d33",
    selection="#323a63",
    text="#e3e5ea",
    muted="#a8acb6",
    faint="#868b96",
    accent="#8b96ff",
    on_accent="#0f1012",
    info="#62aef7",
    success="#5bc98c",
    warning="#f0b44f",
    danger="#f47a7a",
    special="#c594f5",
    ansi=(
        *("#26282e", "#f47a7a", "#7fcf8f", "#e8c06f", "#6fabf5", "#c594f5", "#62c9d1", "#c4c7cf"),
        *("#70757f", "#ff9b9b", "#9fe3ac", "#f7d793", "#96c4ff", "#dab5ff", "#8ae0e6", "#f5f6f8"),
    ),
)
LIGHT = Theme(
    dark=False,
    sidebar="#f3f3f5",
    background="#fcfcfd",
    terminal="#fcfcfd",
    surface="#ffffff",
    raised="#ffffff",
    border="#dfe0e5",
    selection="#d3d9fb",
    text="#1d1f24",
    muted="#4d525c",
    faint="#696e7a",
    accent="#4f5bd5",
    on_accent="#ffffff",
    info="#1a6dc9",
    success="#187c47",
    warning="#a15c00",
    danger="#c93535",
    special="#8445c7",
    ansi=(
        *("#1d1f24", "#c93535", "#187c47", "#946200", "#1a62c9", "#8445c7", "#0f7b87", "#8a8f9a"),
        *("#666b76", "#e04848", "#1f9656", "#ad7500", "#3479e0", "#9c5de0", "#1593a1", "#b4b8c1"),
    ),
)

# Green is for what is proven or merged, amber for what needs the user, red for what is wrong, and blue for work.
STATE_TONES: dict[State, Tone] = {
    "shell": "faint",
    "idle": "muted",
    "thinking": "info",
    "tool": "info",
    "blocked": "warning",
    "done": "accent",
    "limited": "warning",
    "failed": "danger",
    "exited": "faint",
}
STATE_LABELS: dict[State, str] = {
    "shell": "Shell",
    "idle": "Idle",
    "thinking": "Thinking",
    "tool": "Working",
    "blocked": "Needs you",
    "done": "Done",
    "limited": "At limit",
    "failed": "Failed",
    "exited": "Exited",
}
# Shape tells the states apart too, for those who cannot rely on colour.
STATE_ICONS: dict[State, str] = {
    "shell": "terminal",
    "idle": "circle",
    "thinking": "circle-half-fill",
    "tool": "circle-half-fill",
    "blocked": "warning-circle-fill",
    "done": "check-circle",
    "limited": "hourglass-medium-fill",
    "failed": "x-circle-fill",
    "exited": "stop-circle",
}
VERDICT_TONES: dict[str, Tone] = {
    "verified": "success",
    "contradicted": "danger",
    "stale": "muted",
    "unsupported": "warning",
}
TASK_LOOKS: dict[TaskState, tuple[str, Tone, str]] = {
    "failed": ("Failed", "danger", "x-circle-fill"),
    "waiting": ("Waiting", "warning", "warning-circle"),
    "ready": ("Ready for review", "accent", "git-pull-request"),
    "merging": ("Merging", "info", "git-merge"),
    "working": ("Working", "info", "circle-half-fill"),
    "queued": ("Queued", "muted", "clock"),
    "merged": ("Merged", "success", "git-merge"),
}
SERIES: tuple[Tone, ...] = ("accent", "success", "warning", "special", "info", "danger", "muted")

# Pixels above the base size, and weight.
_STYLES: dict[Style, tuple[int, int]] = {
    "body": (0, 400),
    "strong": (0, 500),
    "small": (-1, 400),
    "caption": (-2, 500),
    "heading": (1, 600),
    "title": (4, 600),
    "figure": (10, 600),
    "mono": (-1, 400),
}


class _Events(QObject):
    changed = Signal()


@dataclass
class _Look:
    theme: Theme = DARK
    family: str = ""
    size: int = 13


events = _Events()
_look = _Look()


def current() -> Theme:
    return _look.theme


def use(theme: Theme, family: str = "", size: int = 13) -> bool:
    """False if nothing changes."""
    if _look == _Look(theme, family, size):
        return False
    _look.theme, _look.family, _look.size = theme, family, size
    font.cache_clear()
    metrics.cache_clear()
    events.changed.emit()
    return True


def color(name: Tone | Ground, alpha: float = 1) -> QColor:
    found = QColor(getattr(_look.theme, name))
    found.setAlphaF(alpha)
    return found


def scaled(pixels: int) -> int:
    """A height or width that holds text, grown with the user's font size."""
    return round(pixels * _look.size / 13)


@cache
def font(style: Style = "body") -> QFont:
    """Shared: copy it before changing it."""
    if style == "mono":
        families, fallback = MONO_FAMILIES, QFontDatabase.SystemFont.FixedFont
        family = next(filter(QFontDatabase.hasFamily, families), None)
    else:
        fallback = QFontDatabase.SystemFont.GeneralFont
        family = next(filter(QFontDatabase.hasFamily, filter(None, (_look.family, *UI_FAMILIES))), None)
    found = QFont(family) if family else QFontDatabase.systemFont(fallback)
    step, weight = _STYLES[style]
    found.setPixelSize(_look.size + step)
    found.setWeight(QFont.Weight(weight))
    found.setFeature(QFont.Tag("calt"), 0)  # no ligatures: `--` and `->` in a command must look as typed
    found.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    found.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return found


@cache
def metrics(style: Style = "body") -> QFontMetrics:
    return QFontMetrics(font(style))


def pane_look(state: State, attention: Attention | None) -> tuple[str, Tone, str]:
    """Returns the label, tone and icon that every view shows for a pane."""
    if attention == "lost":
        return "Lost", "danger", "link-break"
    if attention == "question":
        return "Asks you", "warning", "question-fill"
    return STATE_LABELS[state], STATE_TONES[state], STATE_ICONS[state]
