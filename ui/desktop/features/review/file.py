"""One changed file: the prompt behind it, what it does to tests, its diff, and the comments drafted on it."""

from collections.abc import Callable

from talkak.proto.messages.tasks import ChangedFile, Comment
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.code import DiffView
from talkak.ui.desktop.kit.controls import Button, TextArea
from talkak.ui.desktop.kit.dialogs import Dialog
from talkak.ui.desktop.kit.labels import Icon, Label
from talkak.ui.desktop.kit.layout import Box, Item, column, row
from talkak.ui.desktop.kit.page import EmptyState
from talkak.ui.desktop.kit.syntax import DiffLine

Drafts = dict[tuple[str, DiffLine], Comment]

MAX_WARNINGS = 5
_WHY_NOT_DRAWN = {"binary": "A binary file", "huge": "Too large to draw", None: "No line has changed"}


class FileView(Box):
    def __init__(self, api: FeatureApi, drafted: Callable[[], object]) -> None:
        super().__init__(gap=6, pad=12)
        self._api, self._drafted = api, drafted
        self._file: ChangedFile | None = None
        self._drafts: Drafts = {}
        self._about, self._comments = column(gap=4), column(gap=2)
        self.diff, self._undrawn = DiffView(wrap=False), EmptyState("file", "")
        self.add(self._about, (self.diff, 1), (self._undrawn, 1), self._comments)
        self.diff.line_chosen.connect(self._edit_comment)
        self.setFocusProxy(self.diff)

    def show_file(self, file: ChangedFile, drafts: Drafts, *tools: Item) -> None:
        before, self._file, self._drafts = self._file, file, drafts
        if not before or (before.path, before.diff) != (file.path, file.diff):
            scrolled = self.diff.verticalScrollBar().value() if before and before.path == file.path else 0
            self.diff.set(file.diff, file.path)
            self.diff.verticalScrollBar().setValue(scrolled)
        self.diff.setVisible(bool(file.diff))
        self._undrawn.setVisible(not file.diff)
        self._undrawn.title.set(_WHY_NOT_DRAWN[file.not_drawn])
        name = f"{file.old_path} → {file.path}" if file.old_path else file.path
        self._about.replace(
            row(
                (Label(name, "mono", path=True), 1),
                Label("Enter, or a click on its number, comments on a line", "small", "faint"),
                *tools,
            ),
            self._prompt(file),
            *(
                row(Icon("warning", "warning", 14), (Label(text, "small", "warning"), 1))
                for text in file.warnings[:MAX_WARNINGS]
            ),
        )
        self._show_comments()

    def _prompt(self, file: ChangedFile) -> Box | None:
        if not file.prompt:
            return None
        read = Button(
            "Conversation", lambda: self._api.run("reader.open", session=file.session), kind="ghost", small=True
        )
        return row(Icon("chat-text", "accent", 14), (Label(file.prompt, tone="muted"), 1), read)

    def _show_comments(self) -> None:
        own = {
            line: comment for (path, line), comment in self._drafts.items() if self._file and path == self._file.path
        }
        self.diff.mark(list(own))
        self._comments.replace(*(self._comment_row(line, comment) for line, comment in own.items()))
        self._drafted()

    def _comment_row(self, line: DiffLine, comment: Comment) -> Box:
        def delete() -> None:
            self._drafts.pop((comment.path, line), None)
            self._show_comments()

        remove = Button("", delete, kind="ghost", icon="x", tip="Delete comment", small=True)
        return row(Label(f"Line {comment.line}", "small", "accent"), (Label(comment.text), 1), remove)

    def _edit_comment(self, line: DiffLine) -> None:
        if not self._file:
            return
        path, number, field = self._file.path, line.new or line.old or 1, TextArea("What should change here?")
        if draft := self._drafts.get((path, line)):
            field.setPlainText(draft.text)

        def keep() -> None:
            self._drafts.pop((path, line), None)
            if text := field.toPlainText().strip():
                comment = Comment(path=path, line=number, removed=not line.new, quote=line.text[:300], text=text)
                self._drafts[path, line] = comment
            self._show_comments()

        quote = Label(line.text, "mono", "muted")
        dialog = Dialog(self, f"Comment on line {number}", quote, field, action="Add", on_accept=keep, width=520)
        field.submitted.connect(dialog.accept)
