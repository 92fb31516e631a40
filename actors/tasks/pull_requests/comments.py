"""Asks `gh` for what people wrote on a pull request: reviews, comments, and comments on lines."""

import re
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import AliasPath, Field, TypeAdapter

from talkak.actors.tasks.pull_requests.gh import Gh
from talkak.actors.tasks.pull_requests.reading import URL, Account, Printed

MAX_PAGES = 20
_TEAM = ("OWNER", "MEMBER", "COLLABORATOR")
# `gh pr view` has no field for comments on lines, and the REST API does not say which threads are resolved.
_THREADS = """query Threads($owner: String!, $name: String!, $number: Int!, $after: String) {
  viewer { login }
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { isResolved isOutdated path line
        comments(first: 100) { nodes { id author { login } authorAssociation body state isMinimized } } }
} } } }"""
T = TypeVar("T")


@dataclass(frozen=True)
class Comment:
    id: str
    author: str
    by_stranger: bool
    place: str
    body: str


class _Written(Printed):
    id: str = Field(min_length=1, max_length=200)
    author: Account | None
    author_association: str
    body: str
    state: str = ""
    is_minimized: bool = False


class _PageInfo(Printed):
    has_next_page: bool = False
    end_cursor: str | None = None


class _Page(Printed, Generic[T]):
    nodes: list[T]
    page_info: _PageInfo = _PageInfo()


class _Thread(Printed):
    is_resolved: bool
    is_outdated: bool
    path: str
    line: int | None
    comments: _Page[_Written]


class _Threads(Printed):
    viewer: str = Field(validation_alias=AliasPath("data", "viewer", "login"), min_length=1)
    page: _Page[_Thread] = Field(validation_alias=AliasPath("data", "repository", "pullRequest", "reviewThreads"))


class _Conversation(Printed):
    reviews: list[_Written] | None
    comments: list[_Written] | None


_THREAD_PAGE, _CONVERSATION = TypeAdapter(_Threads), TypeAdapter(_Conversation)


async def read_comments(gh: Gh, url: str) -> list[Comment]:
    """All but what is resolved, hidden, dismissed or not yet submitted."""
    conversation = await gh.json(_CONVERSATION, "pr", "view", url, "--json=reviews,comments")
    viewer, threads = await _read_threads(gh, url)
    written = [("", each) for each in (*(conversation.reviews or ()), *(conversation.comments or ()))]
    written += [
        (_place(thread), each) for thread in threads if not thread.is_resolved for each in thread.comments.nodes
    ]
    comments = []
    for place, each in written:
        if each.body.strip() and not each.is_minimized and each.state not in ("PENDING", "DISMISSED"):
            author = (each.author and each.author.login) or "ghost"
            by_stranger = author != viewer and each.author_association not in _TEAM
            comments.append(Comment(each.id, author, by_stranger, place, each.body))
    return comments


async def _read_threads(gh: Gh, url: str) -> tuple[str, list[_Thread]]:
    [(host, owner, name, number)] = re.findall(URL, url)
    fields = [f"--raw-field={text}" for text in (f"query={_THREADS}", f"owner={owner}", f"name={name}")]
    asked = ("api", "graphql", f"--hostname={host}", *fields, f"--field=number={number}")
    found = await gh.json(_THREAD_PAGE, *asked)
    threads = list(found.page.nodes)
    for _ in range(MAX_PAGES - 1):
        if found.page.page_info.has_next_page:
            found = await gh.json(_THREAD_PAGE, *asked, f"--raw-field=after={found.page.page_info.end_cursor}")
            threads += found.page.nodes
    return found.viewer, threads


def _place(thread: _Thread) -> str:
    line = f":{thread.line}" if thread.line else ""
    return f"{thread.path}{line}{' (the code has changed since)' if thread.is_outdated else ''}"
