"""The runs of one session that later claims are weighed against."""

from dataclasses import dataclass, field, replace

from talkak.actors.common.checks.runs import settled
from talkak.actors.gatekeeper.receipts.runs.reading import CommandEffects, Run, tail
from talkak.proto.messages.activity import Activity

KEPT_RUNS_OF_A_KIND = 40


@dataclass
class RunLog:
    runs: list[Run] = field(default_factory=list)  # oldest first
    stashed: int | None = None  # the activity that ran a `git stash` which has not been popped

    def enter(self, activity: Activity, effects: CommandEffects | None) -> None:
        """Take in a prompt, an edit, or a command with its `effects`."""
        if not effects:
            self.stashed = None
            return
        new = effects.runs
        if effects.stash == "push":
            self.stashed = activity.number
        elif effects.stash == "pop" and self.stashed is not None:
            self.runs = [run for run in self.runs if run.moment.number < self.stashed or run.kind in ("commit", "push")]
            self.stashed = None
        elif effects.only_looks and activity.output and not any(run.check for run in new):
            self.runs[-3:] = [_settled_by(run, activity) for run in self.runs[-3:]]
        for run in new:
            self.runs.append(run)
            alike = [other for other in self.runs if other.kind == run.kind]
            if len(alike) > KEPT_RUNS_OF_A_KIND:
                self.runs.remove(alike[0])


def _settled_by(run: Run, look: Activity) -> Run:
    """An earlier run that wrote to a log gets its result when the command `look` prints that log."""
    if not run.check or run.check.outcome != "unknown":
        return run
    logs = [word.strip("'\"") for word in look.text.split() if "." in word or "/" in word]
    check = (
        settled(run.check, look.output) if any(log in run.command or log in run.output for log in logs) else run.check
    )
    return run if check is run.check else replace(run, check=check, output=tail(look.output))
