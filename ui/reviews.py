"""Reviews and collisions in words, the same in the window and the CLI."""

from talkak.proto.messages.tasks import ChangedFile, Collision


def change_size(file: ChangedFile) -> str:
    return file.not_drawn or f"+{file.added:,} -{file.removed:,}"


def collision_verdict(collision: Collision) -> str:
    return {None: "in one checkout", True: "will conflict", False: "merges cleanly"}[collision.conflict]
