"""What a command line runs. A hook imports this while Talkak is down, so it must stay quick to import."""

from talkak.actors.common.shell.script import Command, TooComplex, parse
from talkak.actors.common.shell.steps import Fate
from talkak.actors.common.shell.wrappers import unwrap

__all__ = ["Command", "Fate", "TooComplex", "parse", "unwrap"]
