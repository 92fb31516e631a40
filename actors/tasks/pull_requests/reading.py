"""Asks `gh` for the state, the checks and the reviews of pull requests."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter
from pydantic.alias_generators import to_camel

from talkak.actors.tasks.outside_text import plain_line
from talkak.actors.tasks.pull_requests.gh import Gh
from talkak.proto.messages.pull_requests import CheckResult, PullRequest, PullRequestCheck, PullRequestReview

URL = r"https://([\w.:-]+)/([\w.-]+)/([\w.-]+)/pull/(\d+)"
_FIELDS = "number,url,state,isDraft,baseRefName,headRefOid,mergeCommit,reviewDecision,statusCheckRollup,latestReviews"
_RESULTS: dict[str, CheckResult] = {
    "SUCCESS": "passed",
    "CANCELLED": "cancelled",
    **dict.fromkeys(("SKIPPED", "NEUTRAL"), "skipped"),
    **dict.fromkeys(("FAILURE", "ERROR", "TIMED_OUT", "ACTION_REQUIRED", "STARTUP_FAILURE"), "failed"),
}
_CommitId = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]


class Printed(BaseModel):
    """Something that gh prints, under GitHub's names."""

    model_config = ConfigDict(alias_generator=to_camel, hide_input_in_errors=True, defer_build=True)


class Account(Printed):
    login: str = ""  # empty for a deleted account


class _Commit(Printed):
    oid: _CommitId


class _Check(Printed):
    """A check run has the first five fields, and a commit status the next three."""

    name: str = ""
    workflow_name: str = ""
    status: str = ""
    conclusion: str = ""
    details_url: str = ""
    context: str = ""
    state: str = ""
    target_url: str = ""
    started_at: str = ""


class _Review(Printed):
    author: Account
    state: str


class Listed(Printed):
    url: str = Field(pattern=f"^{URL}$")
    state: Literal["OPEN", "CLOSED", "MERGED"]
    head_ref_oid: _CommitId
    is_cross_repository: bool = False
    head_repository_owner: Account = Account()


class _Viewed(Listed):
    number: int = Field(gt=0)
    is_draft: bool
    base_ref_name: str = Field(min_length=1)
    merge_commit: _Commit | None
    review_decision: str
    status_check_rollup: list[_Check] | None
    latest_reviews: list[_Review] | None


class _Body(Printed):
    body: str


_LIST, _VIEW, _BODY = TypeAdapter(list[Listed]), TypeAdapter(_Viewed), TypeAdapter(_Body)


async def of_branch(gh: Gh, branch: str, fork_owner: str | None) -> list[Listed]:
    """Newest first. gh also lists those of anyone's fork that has a branch of this name; they are left out."""
    fields = "url,state,headRefOid,isCrossRepository,headRepositoryOwner"
    listed = await gh.json(_LIST, "pr", "list", f"--head={branch}", "--state=all", "--limit=100", f"--json={fields}")
    if fork_owner:
        return [found for found in listed if found.head_repository_owner.login.lower() == fork_owner.lower()]
    return [found for found in listed if not found.is_cross_repository]


async def body(gh: Gh, url: str) -> str:
    return (await gh.json(_BODY, "pr", "view", url, "--json=body")).body


async def view(gh: Gh, url: str) -> PullRequest:
    found = await gh.json(_VIEW, "pr", "view", url, f"--json={_FIELDS}")
    reviews = [
        PullRequestReview(author=plain_line(review.author.login), state=plain_line(review.state.lower()))
        for review in found.latest_reviews or ()
    ]
    return PullRequest(
        number=found.number,
        url=url,
        state="open" if found.state == "OPEN" else "merged" if found.state == "MERGED" else "closed",
        draft=found.is_draft,
        base=plain_line(found.base_ref_name),
        head=found.head_ref_oid,
        merge_commit=found.merge_commit.oid if found.merge_commit else None,
        checks=_latest_checks(found.status_check_rollup or []),
        reviews=reviews,
        decision=plain_line(found.review_decision.lower()),
    )


def _latest_checks(runs: list[_Check]) -> list[PullRequestCheck]:
    """A check that ran again on one commit is listed for each run. One that has not started has the year 1."""
    in_order = sorted(runs, key=lambda run: (run.started_at.startswith("0001"), run.started_at))
    latest = {(run.workflow_name, run.name or run.context): run for run in in_order}
    return [
        PullRequestCheck(
            name=plain_line(name),
            workflow=plain_line(workflow),
            result=_RESULTS.get(run.conclusion if run.status == "COMPLETED" else run.state, "pending"),
            url=plain_line(run.details_url or run.target_url),
        )
        for (workflow, name), run in sorted(latest.items())
    ]
