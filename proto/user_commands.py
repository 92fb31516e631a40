"""What an agent may not run or type in a pane."""

import re

# A command in backticks is taken for a mention, as in a prompt that one agent sends to another.
_USER_COMMAND = (
    r"(?<![`\w-])talkak\s+(check\s[^\n;&|]{0,300}--set|task\s+(setup|pr|merge\s[^\n;&|]{0,300}--push|pr-send\s[^\n;&|]{0,300}--from)"
    r"|approve|deny|answer|forget|restore|undo|redo|revert|graph\s+(confirm|correct|retire))(?![\w-])"
)
RUN_USER_COMMAND = "have a pane run a command that is the user's"


def holds_user_command(*words: str) -> bool:
    """True if the words spell a `talkak` command that an agent may not run.

    What a pane runs counts as the user's, so an agent that was refused could otherwise just ask a pane.
    """
    return bool(re.search(_USER_COMMAND, " ".join(words)))
