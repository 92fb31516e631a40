"""Deletes that take the project's root, reach outside it, or take what nothing can bring back."""

# ruff: noqa: PTH118, PTH120 (importing pathlib would cost a hook 3 ms)

import os
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from itertools import takewhile

from talkak.actors.common.grants import comparable
from talkak.actors.gatekeeper.risk import names
from talkak.actors.gatekeeper.risk.delete_targets import Target
from talkak.actors.gatekeeper.risk.earlier import Earlier
from talkak.actors.gatekeeper.risk.lookup import Area, CannotTell, Deletion, Lookup, is_within
from talkak.actors.gatekeeper.risk.policy import Policy

# Stands for whatever `mktemp` returns: the line made that folder itself.
FRESH_FOLDER = "/(mktemp)/folder"
TEMP_FOLDERS: tuple[str, ...] = ("/tmp", "/var/tmp", "/private/tmp", "/dev/shm")
_MACOS_TEMP = r"(/private)?/var/folders/[^/]+/[^/]+/T(?=/|$)"
_EVERYTHING = ("*", "**", ".*", ".[!.]*", ".[^.]*", "*.*", ".??*")
_TOOLS_CACHE = (
    r"\$\((go env GO(MOD)?CACHE|brew --cache|(pip3?|uv|yarn) cache dir|npm config get cache|pnpm store path)\)"
)
_COMPUTED = r"\$\{[^}]*\}|\$\(.*\)|`.*`|\$[\w$]+|\{.*\}"


class Deletes:
    """Judges the deletes of one line."""

    def __init__(self, policy: Policy, variables: Mapping[str, str], earlier: Earlier, lookup: Lookup) -> None:
        self._policy, self._variables, self._earlier, self._lookup = policy, variables, earlier, lookup

    def loss(self, target: Target, cwd: str | None) -> str | None:
        """What would be lost, in words."""
        path = target.path
        if target.remote:
            return _lost_elsewhere(target)
        deletion = self._locate(target, cwd)
        if deletion is None:
            harmless = not target.recursive or _is_cache(target, in_project=True) or re.fullmatch(_TOOLS_CACHE, path)
            return None if harmless else f"a path that is known only when it runs ({path})"
        sources = [old for old, new in self._earlier.moved if is_within(new, deletion.folder) and target.recursive]
        moved = [self._locate(Target(source), cwd) for source in sources if not deletion.pattern]
        try:
            return next(filter(None, (self._lost(one) for one in (deletion, *moved) if one)), None)
        except CannotTell as cause:
            return f"{path}, which may hold the only copy of something ({cause})"

    def _locate(self, target: Target, cwd: str | None) -> Deletion | None:
        path, real = target.path, self._lookup.real
        if path.startswith(("$", "`", "~")) or (cwd is None and not path.startswith("/")):
            return None
        parts = os.path.join(cwd or "", path).split("/")
        # The folders that we know are no patterns, whatever characters they hold.
        folders = (cwd, *self._policy.folders, *self._policy.added)
        first = max((one.count("/") + 1 for one in folders if one and is_within("/".join(parts), one)), default=0)
        fixed = [*parts[:first], *takewhile(lambda part: not any(c in part for c in "*?[{$`"), parts[first:])]
        rest = [part for part in parts[len(fixed) :] if part]
        if rest or fixed[-1] in ("", ".", ".."):
            place = real("/".join(fixed) or "/")
        else:
            # `rm -r link` takes the link, not what it points to.
            place = os.path.join(real("/".join(fixed[:-1]) or "/"), fixed[-1])
        pattern = re.sub(_COMPUTED, "*", "/".join(rest)) if rest else ""
        return None if ".." in rest else Deletion(place, pattern, target.names, target.recursive)

    def _lost(self, deletion: Deletion) -> str | None:
        policy, place = self._policy, comparable(deletion.folder)
        whole = deletion.recursive and not deletion.names and deletion.pattern in ("", *_EVERYTHING)
        home = self._real(self._variables.get("HOME", "/nonexistent"))
        roots = [*map(self._real, policy.folders)]
        # To be let into all of the home folder is no leave to delete there.
        added = [folder for folder in map(self._real, policy.added) if not is_within(home, folder)]
        for root in (*roots, *added):
            if whole and place in (f"{root}/.git", f"{root}/.git/objects", f"{root}/.git/refs"):
                return f"the project's git history ({root})"
            if root in roots and _takes(deletion, root, whole):
                return f"the project's root ({root})"
        partial = bool(deletion.pattern or deletion.names)
        free = [*map(self._real, policy.deletable), os.path.dirname(FRESH_FOLDER)]
        if any(is_within(place, folder) and (partial or place != folder) for folder in free):
            return None
        guarded = [home, *map(self._real, policy.granted)]
        temps = [*map(self._real, filter(None, (*TEMP_FOLDERS, self._variables.get("TMPDIR"))))]
        temps += [found[0]] if "/var/folders/" in place and (found := re.match(_MACOS_TEMP, place)) else []
        areas: dict[str, Area] = {}
        areas |= dict.fromkeys(temps, "scratch")
        areas |= dict.fromkeys(["/", *guarded], "outside")
        areas |= dict.fromkeys(added, "kept")
        areas |= dict.fromkeys(roots, "kept" if policy.checkpoints else "unkept")
        root = max((folder for folder in areas if is_within(place, folder)), key=len, default="/")
        area = areas[root]
        if not deletion.recursive and area in ("scratch", "outside"):
            return None
        if any(_takes(deletion, folder, whole) for folder in (*guarded, *added, root)):
            return f"all of {place}, outside the project"
        if area == "scratch" and place == root and "*" in deletion.names:
            return f"files of any name in {place}, outside the project"
        if area == "outside" and any(is_within(place, cache) for cache in names.caches_in(home)):
            return None
        below = os.path.join(place.removeprefix(root), deletion.pattern).strip("/")
        if area == "outside" and _is_cache(Target(below, deletion.names)):
            return None
        rebuilt = area in ("kept", "unkept") and names.is_rebuilt(below) and not self._lookup.exists(f"{place}/.git")
        if rebuilt or (deletion.names and all(map(_is_disposable, deletion.names)) and area != "outside"):
            return None
        return self._lookup.lost_by_deleting(deletion, area, root)

    def _real(self, path: str) -> str:
        return comparable(self._lookup.real(path))


def _takes(deletion: Deletion, folder: str, whole: bool) -> bool:
    """True if all of the folder goes."""
    place = comparable(deletion.folder)
    if whole or not deletion.recursive or deletion.names or not is_within(folder, place):
        return whole and is_within(folder, place)
    parts, patterns = folder.removeprefix(place).strip("/").split("/"), deletion.pattern.split("/")
    return folder != place and len(patterns) <= len(parts) and all(map(fnmatchcase, parts, patterns))


def _is_disposable(name: str) -> bool:
    return names.is_rebuilt(name) or names.is_leftover(name)


def _is_cache(target: Target, *, in_project: bool = False) -> bool:
    """True if its last name alone shows that it can be made again."""
    last = target.names or [re.sub(r"(/\*?)+$", "", target.path).rpartition("/")[2]]
    inside = ".." not in target.path and re.search(r"(^|/)(node_modules|\.next)/", target.path)
    return bool(inside) or all(names.is_rebuilt(name, in_project=in_project) or name == "*.pyc" for name in last)


def _lost_elsewhere(target: Target) -> str | None:
    """On another machine or in a container, only the path's words are known."""
    path = os.path.normpath(re.sub(r"^[^/]*:", "", target.path))
    scratch = any(re.match(rf"{folder}/[\w-]", path) for folder in TEMP_FOLDERS)
    scratch = scratch or bool(re.search(r"/(tmp|var|bootstrap|framework)/cache(/|$)", path.removeprefix("/var")))
    if not target.recursive or scratch or (_is_cache(target) and path == os.path.normpath(target.path)):
        return None
    return f"files in {target.path}, outside the project"
