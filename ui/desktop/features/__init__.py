"""Each package here has `install(api)`, which registers its commands and views. It runs before the window shows."""

import importlib
import logging
import pkgutil

from talkak.ui.desktop.feature_api import FeatureApi

log = logging.getLogger(__name__)


def install_all(api: FeatureApi) -> None:
    for found in pkgutil.iter_modules(__path__):
        try:
            importlib.import_module(f"{__name__}.{found.name}").install(api)
        except Exception as error:  # the panes must open whatever else is broken
            log.exception("The feature %s failed to load", found.name)
            api.complain(f"The {found.name} view failed to load: {error}. Reinstall Talkak.")
