"""What the sidebar lists, and how each line is drawn."""

import time
from collections.abc import Container
from typing import Literal, NamedTuple

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from talkak.proto.messages.status import needs_user
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit import paint, theme
from talkak.ui.text.paths import short_path
from talkak.ui.text.values import duration, one_line
from talkak.ui.text.waits import waiting

LINE = 28
FIRST_IN_FOOTER = 40  # pages of this order and higher are icons below the list
SLOT = 26  # the width of the fold mark at the left of a line, and of the plus at its right


class SidebarLine(NamedTuple):
    kind: Literal["page", "heading", "project", "pane", "task", "wait"]
    name: str = ""  # of a task that has no pane, its path
    tall: bool = False  # an agent or a task, which has a second line
    folded: bool = False
    inner: bool = False  # a task's pane other than its first

    @property
    def height(self) -> int:
        return theme.scaled(42 if self.tall else 34 if self.kind == "heading" else LINE)


def list_pages(api: FeatureApi, _: Container[str]) -> list[SidebarLine]:
    pages = api.navigator.pages.entries
    top = sorted((page.order, name) for name, page in pages.items() if page.order and page.order < FIRST_IN_FOOTER)
    return [SidebarLine("page", name) for _, name in top]


def list_lines(api: FeatureApi, folded: Container[str]) -> list[SidebarLine]:
    """The main checkout's panes, and then each task with its panes, all in the order in which they were opened."""
    model, lines = api.model, [SidebarLine("heading")]

    def pane_line(pane: str, *, first: bool = True) -> SidebarLine:
        tall = bool((pane in model.statuses and model.statuses[pane].agent) or (first and model.task_of(pane)))
        return SidebarLine("pane", pane, tall, inner=not first)

    for project in model.workspace.projects:
        lines.append(SidebarLine("project", project.id, folded=project.id in folded))
        if project.id not in folded:
            groups: dict[str, list[str]] = {"": []} | {t.path: [] for t in model.tasks if t.project == project.id}
            for pane in (pane.id for pane in model.workspace.panes if pane.project == project.id):
                groups.setdefault(task.path if (task := model.task_of(pane)) else "", []).append(pane)
            lines += map(pane_line, groups.pop(""))
            for path, panes in groups.items():
                own = [pane_line(pane, first=not index) for index, pane in enumerate(panes)]
                lines += own or [SidebarLine("task", path, tall=True)]
    return lines


def list_waits(api: FeatureApi, _: Container[str]) -> list[SidebarLine]:
    stuck = (status for status in waiting(api.model.statuses.values()) if needs_user(status))
    return [SidebarLine("wait", status.pane) for status in stuck if status.pane in api.model.panes]


def is_current(api: FeatureApi, line: SidebarLine) -> bool:
    if api.navigator.pages.current or line.kind == "page":
        return line.kind == "page" and line.name == api.navigator.pages.current
    if line.kind == "project":
        return bool(api.place.project and api.place.project.id == line.name and (line.folded or not api.place.pane))
    return line.kind == "pane" and bool(api.place.pane and api.place.pane.id == line.name)


def describe(api: FeatureApi, line: SidebarLine) -> str:
    """The line in words, for tooltips and screen readers."""
    if line.kind == "page":
        return api.commands.tip(f"{line.name}.open")
    if line.kind == "task":
        return "".join(f"{task.title}: {task.reason}" for task in api.model.tasks if task.path == line.name)
    if line.kind in ("pane", "wait"):
        unseen = ", unseen" if line.name in api.model.statuses and api.model.statuses[line.name].unseen else ""
        state, note = api.indicators.look(line.name)[0], api.indicators.pane_note(line.name)
        return f"{api.model.pane_title(line.name)}: {state}{unseen}\n{_joined(_who(api, line.name), note)}".strip()
    return api.model.project_name(line.name) if line.kind == "project" else api.commands.tip("project.add")


def draw(painter: QPainter, api: FeatureApi, line: SidebarLine, rect: QRect, hovered: bool) -> None:
    current = is_current(api, line)
    if line.kind != "heading" and (current or hovered):
        paint.draw_box(painter, rect, theme.color("text", 0.08 if current else 0.04))
    first = QRect(rect.x() + 6, rect.y(), rect.width() - 14, theme.scaled(LINE - (3 if line.tall else 2)))
    if line.kind == "page":
        entry = api.navigator.pages.entries[line.name]
        _lead(painter, first, entry.icon, "text" if current else "faint")
        _count(painter, first, api.indicators.counts.get(line.name, 0), "warning")
        paint.draw_text(painter, first, entry.title, "body", "text" if current else "muted")
    elif line.kind == "heading":
        first.moveBottom(rect.bottom())
        _trail(painter, first, "plus", "text" if hovered else "faint")
        paint.draw_text(painter, first.adjusted(2, 0, 0, 0), "Projects", "caption", "faint")
    elif line.kind == "project":
        _draw_project(painter, api, line, first, hovered)
    elif line.kind == "task":
        _draw_task(painter, api, line.name, first.adjusted(theme.scaled(6), 0, 0, 0))
    elif line.name in api.model.panes:
        indent = 0 if line.kind == "wait" else 24 if line.inner else 6
        _draw_pane(painter, api, line, first.adjusted(theme.scaled(indent), 0, 0, 0), current)


def _draw_project(painter: QPainter, api: FeatureApi, line: SidebarLine, rect: QRect, hovered: bool) -> None:
    _lead(painter, rect, "caret-right-fill" if line.folded else "caret-down-fill", "faint", 10)
    if hovered:
        _trail(painter, rect, "plus", "muted")
    statuses = [
        s
        for s in api.model.statuses.values()
        if s.pane in api.model.panes and api.model.panes[s.pane].project == line.name
    ]
    _count(painter, rect, sum(map(needs_user, statuses)), "warning")
    if line.folded:
        _count(painter, rect, sum(status.attention == "unseen" for status in statuses), "accent")
    here = api.place.project and api.place.project.id == line.name
    paint.draw_text(painter, rect, api.model.project_name(line.name), "strong", "text" if here else "muted")


def _draw_task(painter: QPainter, api: FeatureApi, path: str, rect: QRect) -> None:
    for task in (task for task in api.model.tasks if task.path == path):
        label, tone, icon = theme.TASK_LOOKS[task.state]
        _lead(painter, rect, icon, tone, 14)
        paint.draw_text(painter, rect, task.title, "body", "muted")
        paint.draw_text(painter, rect.translated(0, theme.scaled(17)), f"{label} · no pane", "small", "faint")


def _who(api: FeatureApi, pane: str) -> str:
    """The vendor and the role."""
    agent = api.model.statuses[pane].agent if pane in api.model.statuses else None
    return " ".join(filter(None, (agent and agent.title(), api.model.role(pane))))


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def _draw_pane(painter: QPainter, api: FeatureApi, line: SidebarLine, rect: QRect, current: bool) -> None:
    pane, state, status = line.name, api.model.state(line.name), api.model.statuses.get(line.name)
    unseen = bool(status and status.unseen)
    label, tone, icon = api.indicators.look(pane)
    if unseen and icon == theme.STATE_ICONS["done"]:
        icon = "check-circle-fill"
    _lead(painter, rect, icon, tone, 14)
    second = rect.translated(0, theme.scaled(17))
    if unseen:
        _trail(painter, rect, "circle-fill", "accent", 8)
    if (
        status
        and (line.kind == "wait" or status.attention or state in ("thinking", "tool"))
        and (waited := time.time() - status.since) >= 60
    ):
        rect.setRight(
            rect.right() - paint.draw_text(painter, rect, duration(waited), "caption", "faint", paint.RIGHT) - 4
        )
    for badge in sorted(api.indicators.badges.get(pane, {}).values(), key=lambda badge: -badge.order):
        if badge.in_sidebar and badge.icon and badge.icon != icon:
            _trail(painter, rect, badge.icon, badge.tone, 13)
    stressed = bool(status and status.attention)
    style: theme.Style = "strong" if stressed else "body"
    title = api.model.own_title(pane) if line.inner else api.model.pane_title(pane)
    taken = paint.draw_text(painter, rect, title, style, "text" if current or stressed else "muted")
    note, task = one_line(api.indicators.pane_note(pane)[: paint.MAX_LINE]), api.model.task_of(pane)
    if line.tall:
        urgent = bool(status and needs_user(status))
        if task and not (status and status.agent):
            label, note = theme.TASK_LOOKS[task.state][0], ""
        said = note if urgent or state in ("thinking", "tool") or not task else ""
        below = _joined(_who(api, pane), said or label)
        paint.draw_text(painter, second, below, "small", tone if urgent or tone == "danger" else "faint")
    elif line.kind == "pane" and rect.width() - taken > 40:
        folders = map(short_path, api.model.workspace.project(api.model.panes[pane].project).folders)
        aside = api.model.role(pane) if task else "" if note in folders else note.rpartition("/")[2]
        if aside != title:
            paint.draw_text(painter, rect.adjusted(taken + 6, 1, 0, 0), aside, "small", "faint")


def _lead(painter: QPainter, rect: QRect, icon: str, tone: theme.Tone, size: int = 16) -> None:
    paint.draw_icon(painter, QRect(rect.x(), rect.y(), theme.scaled(18), rect.height()), icon, tone, size)
    rect.setLeft(rect.left() + theme.scaled(24))


def _trail(painter: QPainter, rect: QRect, icon: str, tone: theme.Tone, size: int = 14) -> None:
    width = theme.scaled(size + 2)
    paint.draw_icon(painter, QRect(rect.right() - width + 2, rect.y(), width, rect.height()), icon, tone, size)
    rect.setRight(rect.right() - width - 2)


def _count(painter: QPainter, rect: QRect, count: int, tone: theme.Tone) -> None:
    if count:
        width, height = paint.chip_width(str(count)), theme.scaled(18)
        spot = QRect(rect.right() - width + 3, rect.center().y() - height // 2 + 1, width, height)
        paint.draw_chip(painter, spot, str(count), tone)
        rect.setRight(spot.left() - 6)
