"""The settings and the theme, as the painter needs them."""

from talkak.proto import config
from talkak.proto.errors import Invalid
from talkak.proto.settings.terminal import TerminalSettings
from talkak.ui.desktop.kit import theme
from talkak.ui.desktop.terminal.context import TerminalContext
from talkak.ui.desktop.terminal.glyphs import shared_typeface
from talkak.ui.desktop.terminal.painter import RowPainter, shared_painter
from talkak.ui.desktop.terminal.palette import Palette

ZOOM = "terminal_zoom"  # pixels added to the font by the size commands, in the window's memory
SMALLEST_FONT, LARGEST_FONT = 6, 72


def load_settings(context: TerminalContext) -> TerminalSettings:
    try:
        return config.load(context.home, TerminalSettings)
    except Invalid:  # the window says so; a pane is where the user will mend it
        return TerminalSettings()


def font_pixels(context: TerminalContext, settings: TerminalSettings) -> int:
    zoom = context.memory.value(ZOOM, 0, int)
    return min(max(settings.font_size + (zoom if isinstance(zoom, int) else 0), SMALLEST_FONT), LARGEST_FONT)


def painter_for(ratio: float, context: TerminalContext, settings: TerminalSettings) -> RowPainter:
    look = theme.current()
    colours = [int(name[1:], 16) for name in (look.text, look.terminal, look.accent, look.selection, look.warning)]
    foreground, background, accent, selection, found = colours
    ansi = tuple(int(name[1:], 16) for name in look.ansi)
    palette = Palette(foreground, background, accent, selection, found, ansi, light=not look.dark)
    families = tuple(filter(None, (settings.font, theme.font("mono").family())))
    pixels = round(font_pixels(context, settings) * ratio)
    return shared_painter(shared_typeface(families, pixels), palette)
