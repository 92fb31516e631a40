"""What a repo itself shows of a session's commits and pushes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RepoReading:
    unknown: str = ""  # if the repo could not be read: why
