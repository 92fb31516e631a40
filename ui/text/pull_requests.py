"""The short wording of pull requests."""

from talkak.proto.messages.pull_requests import FeedbackSent, PullRequest
from talkak.ui.text.values import counted


def checks_words(pull: PullRequest) -> str:
    results = [check.result for check in pull.checks]
    for result in ("failed", "pending", "cancelled", "passed", "skipped"):
        if count := results.count(result):
            return f"{count} of {counted(len(results), 'check')} {result}"
    return "no checks"


def review_words(pull: PullRequest) -> str:
    """GitHub gives no decision where the base needs no review."""
    states = [review.state for review in pull.reviews]
    said = next((state for state in ("changes_requested", "approved", "commented") if state in states), "")
    return (pull.decision or said).replace("_", " ")


def state_word(pull: PullRequest) -> str:
    return "draft" if pull.draft and pull.state == "open" else pull.state


def pull_request_line(pull: PullRequest) -> str:
    details = [checks_words(pull), review_words(pull), "not up to date" if pull.problem else ""]
    return ", ".join([f"#{pull.number} {state_word(pull)}", *filter(None, details if pull.state == "open" else ())])


def sent_lines(sent: FeedbackSent) -> list[str]:
    parts = [counted(n, noun) for n, noun in ((len(sent.checks), "failed check"), (sent.comments, "comment")) if n]
    first = f"Sent {' and '.join(parts)} to the agent of {sent.task}." if parts else "Nothing new was sent."
    held = [f"Held back the comments of strangers: {', '.join(sent.strangers)}."] if sent.strangers else []
    return [first, *sent.notes, *held]
