"""The three shapes of chart: days stacked by project, a grid of days, and a bar for each project."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, QSize

from talkak.proto.messages.pulse import Figure, ProjectPulse, Tally
from talkak.ui.desktop.features.pulse.chart import Caption, ChartMark, MarkTarget
from talkak.ui.desktop.kit import paint, theme
from talkak.ui.desktop.kit.theme import Tone
from talkak.ui.text.pulse import Measure

ROW, AXIS = 24, 20
Parts = Iterator[ChartMark | Caption]


class Series(NamedTuple):
    days: Sequence[date]
    projects: Sequence[tuple[ProjectPulse, Tone]]
    measure: Measure

    def target(self, project: ProjectPulse, day: int | None = None) -> MarkTarget:
        if day is None:
            return MarkTarget(project.project, None, f"{project.name}: {self.measure.parts(project.total)}")
        when = self.days[day]
        return MarkTarget(
            project.project, when, f"{project.name}, {when:%a %d %b}: {self.measure.parts(project.days[day])}"
        )


class Segment(NamedTuple):
    """One part of a bar. Without a tone, it has its project's."""

    length: Callable[[Tally], float]
    tone: Tone | None = None
    name: str = ""


def height_for(figure: Figure, projects: int) -> int:
    return theme.scaled(160 if figure == "effort" else ROW * projects + AXIS)


def stacked_days(series: Series, size: QSize) -> Parts:
    values = [[series.measure.value(day) or 0 for day in project.days] for project, _ in series.projects]
    top = _round_up(max(map(sum, zip(*values, strict=True)), default=0))
    left, floor = theme.scaled(42), size.height() - 2 * theme.scaled(AXIS)
    room, pitch = floor - 8, (size.width() - left) / len(series.days)
    for share in (0, 0.5, 1):
        line = round(floor - share * room)
        yield ChartMark(QRectF(left, line, size.width() - left, 1), "text", 0.07)
        yield Caption(QRect(0, line - 8, left - 6, 16), series.measure.format(share * top), align=paint.RIGHT)
    for day in range(len(series.days)):
        base = float(floor)
        for (project, tone), row in zip(series.projects, values, strict=True):
            if height := room * row[day] / top:
                base -= height
                bar = QRectF(left + (day + 0.14) * pitch, base, 0.72 * pitch, height - (height > 4))
                yield ChartMark(bar, tone, 0.9, series.target(project, day))
    yield from _dates(series.days, left, QSize(size.width(), floor + theme.scaled(AXIS)))
    yield from _legend([(project.name, tone) for project, tone in series.projects], left, size)


def day_grid(series: Series, size: QSize) -> Parts:
    left, width = _columns(series, size)
    pitch = width / len(series.days)
    busiest = max((day.prompts + day.steps for project, _ in series.projects for day in project.days), default=0) or 1
    for top, project, tone in _rows(series):
        yield from _labels(series, project, top, left, size)
        for index, day in enumerate(project.days):
            cell = QRectF(left + index * pitch, top + 4, pitch - min(2, pitch / 5), theme.scaled(ROW) - 8)
            if day.active_days:
                yield ChartMark(
                    cell, tone, 0.35 + 0.65 * (day.prompts + day.steps) / busiest, series.target(project, index)
                )
            else:
                yield ChartMark(cell, "text", 0.05)
    yield from _dates(series.days, left, QSize(left + width, theme.scaled(ROW * len(series.projects) + AXIS)))


def project_bars(segments: Sequence[Segment], series: Series, size: QSize) -> Parts:
    left, width = _columns(series, size)
    longest = max((sum(s.length(project.total) for s in segments) for project, _ in series.projects), default=0) or 1
    for top, project, tone in _rows(series):
        yield from _labels(series, project, top, left, size)
        start, target = float(left), series.target(project)
        yield ChartMark(QRectF(0, top, size.width(), theme.scaled(ROW)), "text", 0, target)
        yield ChartMark(QRectF(left, top + 7, width, theme.scaled(ROW) - 14), "text", 0.05)
        for segment in segments:
            if length := width * segment.length(project.total) / longest:
                bar = QRectF(start, top + 7, max(1, length - 1), theme.scaled(ROW) - 14)
                yield ChartMark(bar, segment.tone or tone, 0.9, target)
                start += length
    yield from _legend([(s.name, s.tone) for s in segments if s.tone], left, size)


def _legend(keys: Sequence[tuple[str, Tone]], left: int, size: QSize) -> Parts:
    """As many keys as fit on the last line."""
    line = _last_line(left, size)
    for name, tone in keys:
        if line.width() > theme.scaled(60):
            yield ChartMark(QRectF(line.x(), line.center().y() - 3, 8, 8), tone, 0.9)
            yield Caption(line.adjusted(13, 0, 0, 0), name)
            line = line.adjusted(paint.text_width(name, "small") + 26, 0, 0, 0)


def _last_line(left: int, size: QSize) -> QRect:
    return QRect(left, size.height() - theme.scaled(AXIS) + 4, size.width() - left, theme.scaled(AXIS) - 4)


def _round_up(value: float) -> float:
    power = 10.0 ** (len(str(int(value))) - 1)
    return next(step * power for step in (2, 3, 4, 5, 6, 8, 10) if step * power >= value)


def _columns(series: Series, size: QSize) -> tuple[int, int]:
    """Where the marks start, and how wide they are, between the names and the values."""
    names = max((paint.text_width(project.name, "small") for project, _ in series.projects), default=0)
    left = min(names + 10, size.width() // 3)
    return left, size.width() - left - theme.scaled(42)


def _rows(series: Series) -> Iterator[tuple[int, ProjectPulse, Tone]]:
    return ((index * theme.scaled(ROW), *project) for index, project in enumerate(series.projects))


def _labels(series: Series, project: ProjectPulse, top: int, left: int, size: QSize) -> Parts:
    yield Caption(QRect(0, top, left - 8, theme.scaled(ROW)), project.name, "muted")
    yield Caption(
        QRect(0, top, size.width(), theme.scaled(ROW)), series.measure.text(project.total), "text", paint.RIGHT
    )


def _dates(days: Sequence[date], left: int, size: QSize) -> Parts:
    line = _last_line(left, size)
    yield Caption(line, f"{days[0].day} {days[0]:%b}")
    yield Caption(line, f"{days[-1].day} {days[-1]:%b}", align=paint.RIGHT)
