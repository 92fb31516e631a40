"""Writing a comment on a line, and asking before a file is reverted."""

from collections.abc import Callable

from talkak.proto.messages.tasks import ChangedFile, Comment, Reverted, Review, ReviewRevert
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.features.review.rows import Drafts, line_number
from talkak.ui.desktop.kit.controls import TextArea
from talkak.ui.desktop.kit.dialogs import Dialog, confirm
from talkak.ui.desktop.kit.labels import Label
from talkak.ui.desktop.kit.syntax import DiffLine


def edit_comment(api: FeatureApi, drafts: Drafts, path: str, line: DiffLine, done: Callable[[], object]) -> None:
    number, field = line_number(line), TextArea("What should change here? An empty comment is deleted.")
    if draft := drafts.get((path, line)):
        field.setPlainText(draft.text)

    def keep() -> None:
        drafts.pop((path, line), None)
        if text := field.toPlainText().strip():
            drafts[path, line] = Comment(path=path, line=number, removed=not line.new, quote=line.text[:300], text=text)
        done()

    quote = Label(line.text, "mono", "muted")
    dialog = Dialog(api.window, f"Comment on line {number}", quote, field, action="Add", on_accept=keep, width=520)
    field.submitted.connect(dialog.accept)


def offer_revert(api: FeatureApi, review: Review, file: ChangedFile, done: Callable[[], object]) -> None:
    def reverted(result: Reverted) -> None:
        api.toast(result.advice)
        done()

    subject = review.pane or review.task or ""
    request = ReviewRevert(pane=subject, project=review.project, path=file.path, digest=file.digest)
    outcome = {"added": "It is deleted.", "renamed": f"It is deleted, and {file.old_path} comes back."}
    detail = outcome.get(file.status, f"It becomes as it is in {review.base}.")
    detail += " Its present version goes to Talkak's trash." * (file.status != "deleted")
    confirm(api.window, f"Revert {file.path}?", detail, "Revert", lambda: api.bus.ask(request, reverted))
