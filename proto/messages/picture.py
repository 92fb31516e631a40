"""A released name for the messages in `brief` and `pulse`, which users' scripts import."""

from talkak.proto.messages.brief import *  # noqa: F403
from talkak.proto.messages.pulse import *  # noqa: F403
