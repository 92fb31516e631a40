"""What Talkak knows of each vendor's agent. A folder here has the name of the agent's command; see `manifest`."""

from talkak.proto.host.agent_folders import AGENTS

__all__ = ["AGENTS"]
