"""The poller on a clock that the test moves. test_pull_requests.py shows that the real gh spends one request a look."""

import asyncio
from collections import Counter
from itertools import pairwise

import pytest

from talkak.actors.tasks.pull_requests.gh import RateLimited
from talkak.actors.tasks.pull_requests.poller import Poller
from talkak.proto.errors import TalkakError
from talkak.proto.messages.pull_requests import PullRequest, PullRequestCheck

HOUR, QUOTA = 3600, 5000


class World:
    def __init__(self, answer, count):
        self.now, self.timers, self.looks, self._answer = 0.0, {}, [], answer
        self.poller = Poller(self._look, self._after, lambda: self.now)
        self.poller.follow([f"pull/{number}" for number in range(count)])

    def _after(self, seconds, fire):
        self.timers[fire] = self.now + seconds
        return lambda: self.timers.pop(fire, None)

    async def _look(self, url):
        self.looks.append((self.now, url))
        return self._answer(self)

    def run(self, seconds):
        async def fire_all(end):
            while self.timers and min(self.timers.values()) <= end:
                [(fire, self.now)] = self.timers.items()
                self.timers.clear()
                await fire()
            self.now = end

        asyncio.run(fire_all(self.now + seconds))
        return self

    def gaps(self):
        return [later - earlier for (earlier, _), (later, _) in pairwise(self.looks)]

    def busiest_hour(self):
        times = [at for at, _ in self.looks]
        return max(sum(start <= at <= start + HOUR for at in times) for start in times)


def pull(head="a", result="passed", checks=1):
    listed = [PullRequestCheck(name="test", result=result)] * checks
    return PullRequest(number=1, url="", state="open", base="main", head=head, checks=listed)


def failing(error):
    def answer(_):
        raise error

    return answer


@pytest.mark.parametrize(("count", "checks", "requests"), [(20, 1, 1), (200, 1, 1), (20, 250, 3)])
def test_pull_requests_that_keep_changing_use_under_5_percent_of_the_quota(count, checks, requests):
    world = World(lambda world: pull(str(world.now), "pending", checks), count).run(3 * HOUR)
    assert world.busiest_hour() * requests < 0.05 * QUOTA
    looks = Counter(url for _, url in world.looks)
    assert len(looks) == count
    assert max(looks.values()) - min(looks.values()) <= 1


def test_a_quiet_one_is_asked_for_less_and_less_until_a_push():
    world = World(lambda _: pull(), 1).run(HOUR)
    assert world.gaps()[:7] == [30, 60, 120, 240, 480, 900, 900]
    world.poller.expect_change("pull/0")
    assert world.run(30).looks[-1][0] == HOUR + 30
    assert max(World(lambda _: pull(result="pending"), 1).run(HOUR).gaps()) == 120


def test_a_rate_limit_holds_up_all_of_them_and_another_failure_backs_off():
    assert World(failing(RateLimited()), 20).run(4 * HOUR).gaps()[:5] == [600, 1200, 2400, 3600, 3600]
    assert World(failing(TalkakError()), 1).run(HOUR).gaps()[:5] == [60, 120, 240, 480, 900]


def test_no_timer_is_set_without_an_open_one():
    assert not World(pull, 0).timers

    def merged(world):
        world.poller.follow([])
        return pull()

    world = World(merged, 1).run(HOUR)
    assert (len(world.looks), world.timers) == (1, {})
