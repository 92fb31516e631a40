"""Makes each Python that a check starts import the tested files, where it would import those of another checkout.

This folder is first on the check's PYTHONPATH, so the user's own Python runs this file, from version 3.6 on.
TALKAK_TESTED names the tested folder, and TALKAK_CHECKOUTS the repo's other checkouts. A module of one of those is
taken from the same place in the tested folder. If it is not there, the import fails, unless git ignores the module,
as it does a compiled extension or a generated file.
"""

# pathlib would slow the start of every Python.
# ruff: noqa: PTH110, PTH113, PTH120
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location

TESTED = os.environ.get("TALKAK_TESTED", "")
# The longest comes first, as one checkout may lie inside another.
ROOTS = sorted({TESTED, *os.environ.get("TALKAK_CHECKOUTS", "").split("\n")} - {""}, key=len, reverse=True)
PREFIXES = {os.path.realpath(sys.prefix), os.path.realpath(sys.base_prefix)}

_originals: "dict[str, str]" = {}  # by each place in the tested folder that stands in for another: that other
_ignored: "dict[str, bool]" = {}


def _inside(path: str, folder: str) -> bool:
    return (path + "/").startswith(folder + "/")


def _counterpart(path: str) -> str:
    """The same place in the tested folder, or nothing if `path` is no source of another checkout."""
    path = os.path.realpath(path)
    root = next((root for root in ROOTS if _inside(path, root)), TESTED)
    in_own_python = any(_inside(path, prefix) and not _inside(root, prefix) for prefix in PREFIXES)
    installed = in_own_python or "/site-packages/" in path[len(root) :] + "/"
    return "" if root == TESTED or installed else TESTED + path[len(root) :]


def _is_ignored(path: str) -> bool:
    import subprocess

    path = os.path.realpath(path)
    folder, name = os.path.split(path)
    if path not in _ignored:
        asked = ["git", "-C", folder, "-c", "core.fsmonitor=false", "check-ignore", "-q", "./" + name]
        _ignored[path] = _ignored.get(folder) or subprocess.call(asked, stderr=subprocess.DEVNULL) == 0
    return _ignored[path]


def _moved(folder: str) -> str:
    """The folder to search in place of this one."""
    tested = _counterpart(folder)
    if not tested or (not os.path.exists(tested) and _is_ignored(folder)):
        return folder
    _originals[tested] = os.path.realpath(folder)
    return tested


def _build_product(name: str, folders: "list[str]") -> "ModuleSpec | None":
    """A module that the tested folder lacks because git ignores it."""
    places = [
        original + folder[len(tested) :]
        for folder in folders
        for tested, original in _originals.items()
        if _inside(folder, tested)
    ]
    spec = PathFinder.find_spec(name, places)
    found = spec and (spec.origin if spec.has_location else next(iter(spec.submodule_search_locations or ()), None))
    return spec if found and _is_ignored(found) else None


def _tested_module(name: str, spec: ModuleSpec) -> ModuleSpec:
    origin = spec.origin or ""
    tested = _counterpart(origin) if spec.has_location else ""
    if not tested:
        return spec
    is_package = spec.submodule_search_locations is not None
    folder = os.path.dirname(tested)
    if os.path.isfile(tested):
        if is_package:
            _originals[folder] = os.path.dirname(os.path.realpath(origin))
        return spec_from_file_location(name, tested) or spec
    # A module may have become a package, or the other way round.
    found = PathFinder.find_spec(name, [os.path.dirname(folder) if is_package else folder])
    if not found and not _is_ignored(origin):
        raise ModuleNotFoundError(f"No module named {name!r} in the files that are being checked", name=name)
    return found or spec


class _Finder:
    """Asks the other finders, among them those of editable installs, and corrects their answer."""

    def __init__(self) -> None:
        self._searching: set[str] = set()  # another finder may ask all of them in its turn

    def find_spec(self, name: str, path: "list[str] | None" = None, target: object = None) -> "ModuleSpec | None":
        if name in self._searching:
            return None
        self._searching.add(name)
        try:
            folders = path if path is None else [_moved(str(folder)) for folder in path]
            for finder in list(sys.meta_path):
                spec = finder.find_spec(name, folders, None) if hasattr(finder, "find_spec") else None
                if spec:
                    return _tested_module(name, spec)
            return _build_product(name, [str(folder) for folder in (sys.path if folders is None else folders)])
        finally:
            self._searching.discard(name)


def _start() -> None:
    here, this = os.path.dirname(__file__), sys.modules.pop(__name__)
    sys.path[:] = [folder for folder in sys.path if folder != here]
    try:
        __import__(__name__)  # the one that this file hides
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)
        if TESTED:
            sys.path[:] = [_moved(folder) for folder in sys.path]
            sys.meta_path.insert(0, _Finder())  # type: ignore[arg-type]


_start()
