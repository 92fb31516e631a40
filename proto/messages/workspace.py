"""Projects, their grants, their panes and how those are laid out. `project` is an id or a name in every request."""

import unicodedata
from typing import Annotated, Literal, TypeAlias

from pydantic import Field, StringConstraints

from talkak.proto.errors import Invalid, NotFound, near_miss
from talkak.proto.message import Done, Event, Model, Request, new_id
from talkak.proto.user_commands import RUN_USER_COMMAND, holds_user_command

RECOVERED = "recovered"  # the id of the project that holds tmux sessions which nothing else lists

Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200, pattern=r"^[^\x00-\x1f\x7f]*$")]
PaneId = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Side = Literal["left", "right", "above", "below"]
Placing = Literal[Side, "tab"]


class Split(Model):
    """Children side by side (`row`), stacked (`column`) or one at a time (`tabs`, only at the root).

    A child is a pane's id or another split.
    """

    direction: Literal["row", "column", "tabs"]
    children: "list[str | Split]"
    weights: list[float]


Layout: TypeAlias = str | Split


def panes_in(layout: Layout | None) -> list[str]:
    """In reading order."""
    if isinstance(layout, Split):
        return [pane for child in layout.children for pane in panes_in(child)]
    return [] if layout is None else [layout]


def tabs_of(layout: Layout | None) -> list[Layout]:
    """Each fills the screen by itself."""
    if isinstance(layout, Split) and layout.direction == "tabs":
        return layout.children
    return [] if layout is None else [layout]


def tab_with(layout: Layout | None, pane: str | None) -> Layout | None:
    return next((tab for tab in tabs_of(layout) if pane in panes_in(tab)), None)


class Worktree(Model):
    """A checkout that Talkak made for one task."""

    name: str = Field(description="Also its branch, unless `branch` is set.")
    path: str
    repo: str = Field(description="The checkout that it was made from.")
    base: str = Field(description="The branch that it started from, or the commit if there was none.")
    branch: str = Field(default="", description="Set if it goes on with a branch that existed before it.")
    port: int | None = Field(default=None, description="The first of its ten ports, and its panes' `TALKAK_PORT`.")

    @property
    def own_branch(self) -> str:
        return self.branch or self.name

    @property
    def variables(self) -> dict[str, str]:
        return {"TALKAK_PORT": str(self.port)} if self.port else {}


class Project(Model):
    id: str
    name: str
    folders: list[str]
    worktrees: list[Worktree] = []
    layout: Layout | None = None
    zoomed: str | None = Field(default=None, description="The pane that fills its tab.")


class Pane(Model):
    id: str
    project: str
    cwd: str = Field(description="The folder that it opens in.")
    name: str = ""
    command: list[str] = Field(default=[], description="Empty for the user's shell. Secrets are masked.")
    worktree: str | None = None
    created_at: float = 0
    start_commit: str | None = Field(default=None, description="What its checkout was at when it was opened.")


class Workspace(Model):
    projects: list[Project] = []
    panes: list[Pane] = []

    def project(self, reference: str) -> Project:
        wanted = unicodedata.normalize("NFC", reference)
        found = [p for p in self.projects if p.id == wanted] or [p for p in self.projects if p.name == wanted]
        if len(found) > 1:
            raise Invalid(f"More than one project is named {reference!r}. Use its id, from `talkak project list`.")
        if not found:
            near = near_miss(wanted, (project.name for project in self.projects))
            raise NotFound(f"There is no project {reference!r}.{near} See `talkak project list`.")
        return found[0]

    def pane(self, pane_id: str) -> Pane:
        for pane in self.panes:
            if pane.id == pane_id:
                return pane
        near = near_miss(pane_id, filter(None, (name for pane in self.panes for name in (pane.worktree, pane.name))))
        raise NotFound(f"There is no pane {pane_id!r}.{near} See `talkak pane list`.")

    def task_around(self, folder: str) -> Worktree | None:
        tasks = (task for project in self.projects for task in project.worktrees)
        return next((task for task in tasks if f"{folder}/".startswith(f"{task.path}/")), None)


class WorkspaceChanged(Event, topic="workspace.changed", actor="workspace"):
    """The whole workspace after any change."""

    workspace: Workspace


class WorkspaceGet(Request[Workspace], route="workspace.get", actor="workspace"):
    """Every project and pane."""


class ProjectAdd(Request[Project], route="project.add", actor="workspace"):
    """Grant a folder. If a project has that very folder, it is the reply."""

    folder: str
    name: Name = ""
    project: str | None = Field(default=None, description="Add the folder to this project instead of a new one.")


class ProjectRename(Request[Project], route="project.rename", actor="workspace"):
    """Give a project a name that no other has."""

    project: str
    name: Name


class ProjectMove(Request[Done], route="project.move", actor="workspace"):
    """Put a project at another place in the list."""

    project: str
    index: int = Field(ge=0)


class ProjectRemove(Request[Done], route="project.remove", actor="workspace"):
    """Withdraw the grant. The record and the graph stay, and come back if the same folder is added again."""

    project: str
    close_panes: bool = Field(default=False, description="Without it, a project that has panes is refused.")


class PaneNew(Request[Pane], route="pane.new", actor="workspace", patience=120, user_only=RUN_USER_COMMAND):
    """Open a pane. Sending the same `id` again returns the same pane."""

    id: PaneId = Field(default_factory=lambda: new_id("p"))
    project: str
    command: list[str] = []
    cwd: str | None = Field(default=None, description="By default that of `beside`, or the project's first folder.")
    name: Name = ""
    beside: str | None = Field(default=None, description="The pane to split. By default its task's largest.")
    side: Placing | None = Field(default=None, description="By default a split if 80 columns remain, else a tab.")

    def needs_user(self) -> bool:
        return holds_user_command(*self.command)


class PaneNewWithSetup(
    PaneNew, route="pane.new_with_setup", actor="workspace", patience=120, user_only=RUN_USER_COMMAND
):
    """As `pane.new`, but the pane first runs a shell command, which is not stored."""

    setup: str
    failure_file: str = Field(default="", description="It exists while the pane waits after a failed set-up.")

    def needs_user(self) -> bool:
        return holds_user_command(self.setup, *self.command)


class PaneReopen(Request[Done], route="pane.reopen", actor="workspace", user_only=RUN_USER_COMMAND):
    """Start the user's shell, or a command, in a pane whose program has ended."""

    pane: str
    command: list[str] = []

    def needs_user(self) -> bool:
        return holds_user_command(*self.command)


class PaneClose(Request[Done], route="pane.close", actor="workspace"):
    """End the pane's programs and forget the pane."""

    pane: str


class PaneRename(Request[Pane], route="pane.rename", actor="workspace"):
    """Name a pane; an empty name takes the name away."""

    pane: str
    name: Name


class PaneMove(Request[Done], route="pane.move", actor="workspace"):
    """Put a pane on one side of another, swap the two, give it a tab, or, with `project` alone, send it there."""

    pane: str
    beside: str | None = None
    side: Literal[Placing, "swap"] = "right"
    project: str | None = None


class PaneZoom(Request[Done], route="pane.zoom", actor="workspace"):
    """Let one pane fill its tab, or bring the others back."""

    pane: str
    zoomed: bool = True


class LayoutResize(Request[Done], route="layout.resize", actor="workspace"):
    """Share one split's room anew."""

    project: str
    path: list[int] = Field(description="Child indexes from the root down to the split.")
    weights: list[Annotated[float, Field(gt=0, le=1e9)]]


class Room(Model):
    """What a terminal would get if it were alone in the window."""

    columns: int = Field(default=152, ge=1, le=10_000)
    rows: int = Field(default=46, ge=1, le=10_000)


class RoomSet(Room, Request[Done], route="layout.room", actor="workspace"):
    """Sent by the window. It decides whether a new pane is a split or a tab."""


class WorktreePut(Request[Done], route="worktree.put", actor="workspace"):
    """Sent by tasks. List a task's worktree, and so grant it. It replaces any record of the same folder."""

    project: str
    worktree: Worktree


class WorktreeDrop(Request[Done], route="worktree.drop", actor="workspace"):
    """Sent by tasks. Take a worktree off the list, if it is there. Its files are not touched."""

    path: str


class Grant(Model):
    project: str
    folder: str = Field(description="With symbolic links resolved.")


class Grants(Model):
    grants: list[Grant]


class GrantList(Request[Grants], route="grant.list", actor="workspace"):
    """Every granted folder, with the git worktrees of the repos that they are."""


class Owners(Model):
    projects: list[str | None]


class GrantFind(Request[Owners], route="grant.find", actor="workspace"):
    """For each path, the project with the closest grant around it, or null."""

    paths: list[str]
