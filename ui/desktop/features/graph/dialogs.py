"""Adding, correcting and retiring a fact; what was rejected; and why a line is there."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from talkak.proto.bus.wire import describe
from talkak.proto.errors import Refused, TalkakError
from talkak.proto.message import ReplyT, Request
from talkak.proto.messages import graph as m
from talkak.proto.messages.commits import Origin, Why
from talkak.proto.messages.workspace import Project
from talkak.ui.desktop.feature_api import FeatureApi
from talkak.ui.desktop.kit.code import CodeView
from talkak.ui.desktop.kit.controls import Button, LineEdit, Segmented, TextArea
from talkak.ui.desktop.kit.dialogs import Dialog, Sheet
from talkak.ui.desktop.kit.labels import Text
from talkak.ui.desktop.kit.layout import STRETCH, Item, column, row
from talkak.ui.text.graph import origin_text, split_place
from talkak.ui.text.moments import minute
from talkak.ui.text.paths import short_path

WIDTH = 640


def add_fact(api: FeatureApi, project: str | None = None) -> None:
    owner = _project(api, project).id
    title, body, path = LineEdit("The fact in one line"), TextArea("More, if needed"), LineEdit("A file as evidence")
    kind = Segmented({kind: kind.capitalize() for kind in m.FACT_TYPES}, lambda _: None)

    def request() -> m.GraphFile:
        claim = {"node_type": kind.value, "title": title.text(), "body": body.toPlainText(), "provenance": "confirmed"}
        return m.GraphFile(project=owner, source="user", claim=claim | {"evidence": {"path": path.text().strip()}})

    def added(node: m.Node) -> None:
        api.run("graph.open", project=owner, node=node.node_id)

    _form(api, "Add a fact", [title, kind, body, path], "Add", request, added)


def correct(api: FeatureApi, node: m.Node) -> None:
    title, body = LineEdit("The fact in one line", node.title), TextArea("More, if needed", 6)
    body.setPlainText(node.body)

    def request() -> m.GraphAmend:
        words: dict[str, Any] = {"title": title.text(), "body": body.toPlainText()}
        return m.GraphAmend(project=node.project, node=node.node_id, action="correct", **words)

    _form(api, "Correct this fact", [title, body], "Save", request, lambda _: None)


def retire(api: FeatureApi, node: m.Node) -> None:
    def amend(action: Any) -> m.GraphAmend:
        return m.GraphAmend(project=node.project, node=node.node_id, action=action)

    undo = ("Keep and confirm", lambda: api.bus.ask(amend("confirm")))
    api.bus.ask(amend("retire"), lambda _: api.toast("Retired. Agents are no longer told of it.", action=undo))


def show_rejected(api: FeatureApi, rejections: Sequence[m.Rejection]) -> None:
    text = "\n\n".join(f"{minute(one.at)}  {one.reason}\n{one.text}" for one in rejections)
    _report(api, "What agents filed and Talkak rejected", text)


def ask_why(api: FeatureApi, project: str | None = None) -> None:
    chosen = _project(api, project)
    folder = api.place.pane.cwd if api.place.pane and api.place.pane.project == chosen.id else chosen.folders[0]
    field = LineEdit("FILE:LINE, such as src/app.py:42")

    def request() -> Why:
        file, line = split_place(field.text().strip())
        return Why(path=str(Path(folder, os.path.expanduser(file))), line=line)  # noqa: PTH111 - never raises

    def show(origin: Origin) -> None:
        links: dict[str, Callable[[], object]] = {}
        if origin.node:
            links["Show the commit"] = lambda: api.run("graph.open", project=origin.project, node=origin.node)
        if origin.session:
            links["Open the conversation"] = lambda: api.run("reader.open", session=origin.session, entry=origin.entry)
        _report(api, "Where this line came from", origin_text(origin), links)

    _form(
        api,
        "Why is this line here?",
        [field, Text(f"From {short_path(str(folder))}", "small", "faint")],
        "Look up",
        request,
        show,
    )


def _project(api: FeatureApi, reference: str | None) -> Project:
    project = api.model.workspace.project(reference) if reference else api.place.project
    if not project or not project.folders:
        raise Refused("No project is chosen. Choose or add one first.")
    return project


def _form(
    api: FeatureApi,
    title: str,
    items: Sequence[Item],
    action: str,
    request: Callable[[], Request[ReplyT]],
    done: Callable[[ReplyT], object],
) -> None:
    """It stays open until the request has succeeded, so that a refusal loses nothing that was typed."""

    def succeeded(reply: ReplyT) -> None:
        dialog.dismiss()
        done(reply)

    def send() -> bool:
        try:
            api.bus.ask(request(), succeeded, dialog.complain, owner=dialog)
        except (TalkakError, ValidationError) as error:
            dialog.complain(describe(error) if isinstance(error, ValidationError) else error)
        return False

    dialog = Dialog(api.window, title, *items, action=action, on_accept=send, width=520)


def _report(api: FeatureApi, title: str, text: str, links: dict[str, Callable[[], object]] | None = None) -> None:
    def button(label: str, action: Callable[[], object]) -> Button:
        def clicked() -> None:
            sheet.dismiss()
            action()

        return Button(label, clicked)

    buttons = [button(label, action) for label, action in ((links or {}) | {"Close": lambda: None}).items()]
    content = column(Text(title, "heading"), CodeView(text, fit=20), row(STRETCH, *buttons), gap=12, pad=18)
    sheet = Sheet(api.window, content, WIDTH)
