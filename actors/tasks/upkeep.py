"""Repairing and erasing the stores of the tasks actor."""

from talkak.actors.runtime.upkeep import Upkeep
from talkak.actors.tasks.checks import store as checks
from talkak.actors.tasks.life import store as tasks

UPKEEP = Upkeep([checks.DATABASE, tasks.DATABASE])
