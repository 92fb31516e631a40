"""What the sidebar lists, and how each line is drawn."""

import time
from collections.abc import Container
from typing import Literal, NamedTuple

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from talkak.proto.messages.status import needs_user
from talkak.proto.messages.workspace import panes_in
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit import paint, theme
from talkak.ui.text.paths import short_path
from talkak.ui.text.values import duration, one_line

LINE = 28
SLOT = 26  # the width of the fold mark at the left of a line, and of the plus at its right


class SidebarLine(NamedTuple):
    kind: Literal["page", "heading", "project", "pane"]
    name: str = ""
    tall: bool = False  # an agent, which has a second line
    folded: bool = False

    @property
    def height(self) -> int:
        return theme.scaled(44 if self.tall else 40 if self.kind == "heading" else LINE)


def list_lines(api: FeatureApi, folded: Container[str]) -> list[SidebarLine]:
    pages = sorted(
        (entry.order, name) for name, entry in api.navigator.pages.entries.items() if entry.order is not None
    )
    lines = [*(SidebarLine("page", name) for _, name in pages), SidebarLine("heading")]
    for project in api.model.workspace.projects:
        lines.append(SidebarLine("project", project.id, folded=project.id in folded))
        for pane in () if project.id in folded else panes_in(project.layout):
            lines.append(
                SidebarLine("pane", pane, tall=bool(pane in api.model.statuses and api.model.statuses[pane].agent))
            )
    return lines


def is_current(api: FeatureApi, line: SidebarLine) -> bool:
    if api.navigator.pages.current or line.kind == "page":
        return line.kind == "page" and line.name == api.navigator.pages.current
    if line.kind == "project":
        return bool(api.place.project and api.place.project.id == line.name and (line.folded or not api.place.pane))
    return bool(api.place.pane and api.place.pane.id == line.name)


def describe(api: FeatureApi, line: SidebarLine) -> str:
    """The line in words, for tooltips and screen readers."""
    if line.kind == "page":
        return api.commands.tip(f"{line.name}.open")
    if line.kind == "pane":
        unseen = ", unseen" if line.name in api.model.statuses and api.model.statuses[line.name].unseen else ""
        state = theme.pane_look(api.model.state(line.name), api.model.attention(line.name))[0]
        return f"{api.model.pane_title(line.name)}: {state}{unseen}\n{api.indicators.pane_note(line.name)}".strip()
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
    elif line.name in api.model.panes:
        _draw_pane(painter, api, line, first.adjusted(theme.scaled(12), 0, 0, 0), current)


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
        _count(painter, rect, sum(status.attention == "unseen" for status in statuses), "success")
    here = api.place.project and api.place.project.id == line.name
    paint.draw_text(painter, rect, api.model.project_name(line.name), "strong", "text" if here else "muted")


def _draw_pane(painter: QPainter, api: FeatureApi, line: SidebarLine, rect: QRect, current: bool) -> None:
    pane, state, status = line.name, api.model.state(line.name), api.model.statuses.get(line.name)
    unseen = bool(status and status.unseen)
    label, tone, icon = theme.pane_look(state, api.model.attention(pane))
    if unseen and icon == theme.STATE_ICONS["done"]:
        icon = "check-circle-fill"
    _lead(painter, rect, icon, tone, 14)
    second = rect.translated(0, theme.scaled(17))
    if unseen:
        _trail(painter, rect, "circle-fill", "accent", 8)
    if status and line.tall and state != "idle" and (waited := time.time() - status.since) >= 60:
        rect.setRight(
            rect.right() - paint.draw_text(painter, rect, duration(waited), "caption", "faint", paint.RIGHT) - 4
        )
    for badge in sorted(api.indicators.badges.get(pane, {}).values(), key=lambda badge: -badge.order):
        if badge.in_sidebar and badge.icon:
            _trail(painter, rect, badge.icon, badge.tone, 13)
    stressed = bool(status and status.attention)
    style: theme.Style = "strong" if stressed else "body"
    taken = paint.draw_text(
        painter, rect, api.model.pane_title(pane), style, "text" if current or stressed else "muted"
    )
    note = one_line(api.indicators.pane_note(pane)[: paint.MAX_LINE])
    if line.tall:
        urgent = status and needs_user(status)
        agent = api.model.agent_name(status.agent) if status and status.agent else None
        plain = label + (f" · {agent}" if agent not in (None, api.model.pane_title(pane)) else "")
        paint.draw_text(painter, second, note or plain, "small", tone if urgent else "faint")
    elif rect.width() - taken > 40 and note not in map(
        short_path, api.model.workspace.project(api.model.panes[pane].project).folders
    ):
        folder = note.rpartition("/")[2]
        if folder != api.model.pane_title(pane):
            paint.draw_text(painter, rect.adjusted(taken + 6, 1, 0, 0), folder, "small", "faint")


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
