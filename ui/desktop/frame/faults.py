"""Turns an exception in any Qt slot or event into a notice and a line in the window's log."""

import logging
import logging.handlers
import sys
import traceback
from types import TracebackType

from PySide6.QtCore import QTimer

from talkak.ui.desktop.feature_api import FeatureApi

LOG_BYTES = 1_000_000
log = logging.getLogger(__name__)


def report_faults(api: FeatureApi) -> None:
    """Until the window closes."""
    path, before = api.home.log("window"), sys.excepthook
    file = logging.handlers.RotatingFileHandler(path, maxBytes=LOG_BYTES, backupCount=1, delay=True)
    file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    told: set[str] = set()

    def caught(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        stack = "".join(traceback.format_tb(trace))
        log.error("%s\n%s", kind.__name__, stack)  # not its message, which may quote a prompt or a secret
        if stack not in told:  # a fault in painting comes again with each notice that is painted
            told.add(stack)
            text = f"The window hit a fault, and your panes keep running. See {path}. {kind.__name__}: {error}"
            QTimer.singleShot(0, api, lambda: api.complain(text))

    def restore() -> None:
        sys.excepthook = before
        log.removeHandler(file)
        file.close()

    log.addHandler(file)
    sys.excepthook = caught
    api.bus.closing.connect(restore)
