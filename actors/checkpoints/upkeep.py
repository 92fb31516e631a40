"""Repairing and erasing the checkpoints' database."""

from talkak.actors.checkpoints.database import FILE_NAME, MIGRATIONS
from talkak.actors.checkpoints.erasing import erase_rows
from talkak.actors.runtime.upkeep import DatabaseKind, Upkeep

UPKEEP = Upkeep([DatabaseKind(FILE_NAME, MIGRATIONS, erase_rows)])
