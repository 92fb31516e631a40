"""A task's pull request in the window: opening it, its checks and reviews, and sending its feedback to the agent."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from talkak.proto.errors import TalkakError
from talkak.proto.messages.pull_requests import (
    FeedbackSent,
    PullRequest,
    PullRequestOpen,
    PullRequestOpened,
    PullRequestRefresh,
    PullRequestSend,
)
from talkak.proto.messages.tasks import Task
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.controls import Button
from talkak.ui.desktop.kit.dialogs import confirm, tell
from talkak.ui.desktop.kit.labels import Chip, Text
from talkak.ui.desktop.kit.layout import STRETCH, Box, column, row
from talkak.ui.desktop.kit.theme import Tone
from talkak.ui.text.pull_requests import checks_words, review_words, sent_lines, state_word

MAX_NAMED = 5


def pull_request_box(api: FeatureApi, task: Task) -> Box | None:
    """For a task's card."""
    pull, pushable = task.pull_request, not task.missing and task.state != "merged"
    push = partial(open_pull_request, api, task.project, task.name)
    if pull is None:
        return row(Button("Open pull request", push, small=True), STRETCH) if pushable else None
    link = Chip(f"#{pull.number} {state_word(pull)}", "accent", on_click=partial(_browse, pull), tip=pull.url)
    if pull.state != "open":
        return row(link, Button("Open pull request", push, small=True) if pushable else None, STRETCH)
    failed = ", ".join([check.name for check in pull.checks if check.result == "failed"][:MAX_NAMED])
    reviews = [f"{review.author}: {review.state.replace('_', ' ')}" for review in pull.reviews[:MAX_NAMED]]
    refresh = partial(api.bus.ask, PullRequestRefresh(project=task.project, task=task.name), lambda _: None)
    return column(
        row(link, Chip(checks_words(pull), _checks_tone(pull)), STRETCH),
        Text(f"Failed: {failed}", "small", "danger") if failed else None,
        Text(" · ".join(reviews) or review_words(pull).capitalize(), "small", "muted") if review_words(pull) else None,
        Text(f"This may be out of date. {pull.problem}", "small", "warning") if pull.problem else None,
        row(
            Button("Send feedback to the agent", partial(send_feedback, api, task, []), small=True),
            Button("Push", push, small=True) if pushable else None,
            Button("", refresh, kind="ghost", icon="arrow-clockwise", tip="Ask GitHub now", small=True),
            STRETCH,
        ),
        gap=6,
    )


def open_pull_request(api: FeatureApi, project: str, task: str) -> None:
    def opened(done: PullRequestOpened) -> None:
        first = "Opened" if done.created else "Pushed to" if done.pushed else "GitHub has already merged"
        text = " ".join([f"{first} pull request #{done.pull_request.number}.", *done.notes])
        api.toast(text, "muted", ("Show on GitHub", partial(_browse, done.pull_request)))

    def ask() -> None:
        api.toast(f"Pushing {task}…")
        api.bus.ask(PullRequestOpen(project=project, task=task), opened, _telling(api, f"The push of {task} stopped"))

    detail = (
        "What is uncommitted is committed first, and your git hooks run. The pull request shows the task's title and "
        "receipts to everyone who can read the repo."
    )
    confirm(api.window, f"Push {task} for a pull request?", detail, "Push", ask, danger=False)


def send_feedback(api: FeatureApi, task: Task, authors: list[str]) -> None:
    def answered(sent: FeedbackSent) -> None:
        said = " ".join(sent_lines(sent))
        if sent.strangers:
            detail = f"{said} Anyone can comment, and an agent may do what a comment says. Read them on GitHub first."
            again = partial(send_feedback, api, task, sent.strangers[:100])
            confirm(api.window, "Send the comments of strangers too?", detail, "Send them", again)
        else:
            api.toast(said)

    request = PullRequestSend(project=task.project, task=task.name, authors=authors)
    api.bus.ask(request, answered, _telling(api, f"The feedback on {task.name} did not reach its agent"))


def _telling(api: FeatureApi, title: str) -> Callable[[TalkakError], None]:
    return lambda error: tell(api.window, title, Text(str(error)))


def _browse(pull: PullRequest) -> None:
    QDesktopServices.openUrl(QUrl(pull.url))


def _checks_tone(pull: PullRequest) -> Tone:
    results = {check.result for check in pull.checks} - {"skipped"}
    return "danger" if "failed" in results else "success" if results == {"passed"} else "muted"
