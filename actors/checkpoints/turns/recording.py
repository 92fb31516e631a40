"""Turns one activity into rows: a turn that begins or ends, or a tool that runs in it."""

from talkak.actors.agents.manifest import vendors
from talkak.actors.checkpoints.turns import reach
from talkak.actors.checkpoints.turns.reach import Reach
from talkak.actors.checkpoints.turns.store import StoredTurn, TurnStore
from talkak.actors.common.grants import GrantedFolders
from talkak.proto.messages.activity import Activity

ENDINGS = ("reply", "interrupted", "session_ended")
_SHELL_TOOLS = {(vendor.id, tool) for vendor in vendors() for tool in vendor.shell_tools}
_SERVER_TOOL = "mcp__"  # starts the name of an MCP server's tool, which may write any file


def record(store: TurnStore, grants: GrantedFolders, activity: Activity) -> StoredTurn | None:
    """Returns the turn, if it began or ended."""
    turn, root = store.last(activity.pane), grants.root(activity.cwd) or ""
    # A subagent, or an agent that the pane's agent has started, works within that one's turn.
    started_by_agent = turn and activity.headless and turn.session != activity.session and store.has_running(turn.pane)
    within = bool(activity.subagent or started_by_agent)
    if activity.kind == "prompt":
        if within:
            return None
        if turn and turn.ended_at is None:
            store.set_end(turn.id, activity.at)
            if turn.session != activity.session:  # its agent was killed
                store.end_running(turn.pane, activity.at, ran=False)
        return store.begin(activity, root, activity.text)
    if activity.kind in ENDINGS:
        if within or not turn or turn.session != activity.session:
            return None
        store.end_running(turn.pane, activity.at, ran=activity.kind != "reply")
        if activity.kind == "reply" or turn.ended_at is None:
            store.set_end(turn.id, activity.at)
        return turn
    if not turn or (turn.session != activity.session and not within):
        turn = store.begin(activity, root, "")  # some work has no prompt, as after a resume
    _record_tool(store, turn, root, activity)
    return None


def _record_tool(store: TurnStore, turn: StoredTurn, root: str, activity: Activity) -> None:
    a, call = activity, f"{activity.session} {activity.tool_id}"
    running = None if a.kind == "tool_started" else store.take_running(a.pane, call)
    if a.kind == "edit":
        extent = Reach(paths=tuple(reach.real_path(a.cwd, path) for path in a.paths))
    elif a.kind == "command" or (a.agent, a.tool) in _SHELL_TOOLS:
        extent = reach.of_command(a.text, a.cwd)
    else:
        extent = reach.anything(a.text) if a.tool.startswith(_SERVER_TOOL) else Reach()
    if extent.is_empty:
        return
    began, ended = a.started_at or a.at, None if a.kind == "tool_started" else a.at
    if a.kind == "command" and a.exit_code is None:
        # It may go on in the background. If it is a server, the user's edits meanwhile are not its work.
        store.add_tool(turn.id, a.pane, call, root, a.at, None, extent._replace(extent="named"))
    store.add_tool(running[0] if running else turn.id, a.pane, call, root, began, ended, extent)
    if running and running[1] > began:
        store.note_wait(a.pane, began, running[1])
