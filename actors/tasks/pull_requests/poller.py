"""The one timer that looks at open pull requests. With none open, it is not set."""

import time
from collections.abc import Awaitable, Callable, Collection

from talkak.actors.tasks.pull_requests.gh import RateLimited
from talkak.actors.tasks.pull_requests.schedule import Schedule
from talkak.proto.bus.socket import Callback
from talkak.proto.errors import TalkakError
from talkak.proto.messages.pull_requests import PullRequest

CHECKS_PER_REQUEST = 100


class Poller:
    def __init__(
        self,
        look: Callable[[str], Awaitable[PullRequest]],
        after: Callable[[float, Callback], Callback],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`look` takes a pull request's URL, and records what it finds, or why it failed."""
        self._look, self._after, self._clock = look, after, clock
        self._schedule = Schedule(clock())
        self._seen: dict[str, PullRequest | None] = {}  # by URL
        self._cancel: Callback = lambda: None
        self._looking = False

    def follow(self, urls: Collection[str]) -> None:
        if set(urls) != self._seen.keys():
            self._seen = {url: self._seen.get(url) for url in urls}
            self._schedule.keep(urls, self._clock())
            self._set_timer()

    def expect_change(self, url: str) -> None:
        self._schedule.hasten(url, self._clock())
        self._set_timer()

    def _set_timer(self) -> None:
        self._cancel()
        if not self._looking and (due := self._schedule.next()):
            self._cancel = self._after(max(0, due[1] - self._clock()), lambda: self._poll(due[0]))

    async def _poll(self, url: str) -> None:
        self._looking, before, found, limited = True, self._seen.get(url), None, False
        try:
            found = await self._look(url)
        except TalkakError as error:
            limited = isinstance(error, RateLimited)
        finally:
            if limited:
                self._schedule.rate_limited(self._clock())
            else:
                checks = found.checks if found else []
                self._schedule.looked(
                    url,
                    self._clock(),
                    changed=found is not None and found != before,
                    running=any(check.result == "pending" for check in checks),
                    requests=1 + len(checks) // CHECKS_PER_REQUEST,
                )
            if found and url in self._seen:
                self._seen[url] = found
            self._looking = False
            self._set_timer()
