from pydantic import Field

from talkak.proto.config import Section


class PullRequestSettings(Section):
    """Pull requests of tasks."""

    per_project = True

    reviewers: list[str] = Field(
        default=[], description="GitHub logins, such as a review bot's, whose comments are not held back as strangers'."
    )
