"""Takes secrets out of text before it is stored, indexed, logged or published.

A mask covers a literal value, never syntax. `mask_command` proves that for a shell command, and `mask` is for all else.
"""

from talkak.actors.common.masking.commands import mask_arguments, mask_command
from talkak.actors.common.masking.finding import mask, rules_version
from talkak.actors.common.masking.rule import MASK

__all__ = ["MASK", "mask", "mask_arguments", "mask_command", "rules_version"]
