"""What the benchmarks share: a scratch instance, statistics, and one way to print a figure beside its target."""

import contextlib
import os
import tempfile
import time

from tests.support.instance import Instance


@contextlib.contextmanager
def scratch_instance(**options):
    with tempfile.TemporaryDirectory(prefix="talkak-bench-") as root, Instance(root, **options) as instance:
        yield instance


def percentile(samples, share):
    ordered = sorted(samples)
    return ordered[min(len(ordered) - 1, int(share * len(ordered)))]


def timed(action, times):
    """Seconds that each of `times` calls took."""
    samples = []
    for _ in range(times):
        started = time.perf_counter()
        action()
        samples.append(time.perf_counter() - started)
    return samples


def report(name, value, unit, *, at_most=None, at_least=None):
    target = ""
    if at_most is not None:
        target = f"at most {at_most:.4g}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        target = f"at least {at_least:.5g}: {'met' if value >= at_least else 'MISSED'}"
    print(f"{name:<68} {value:>10,.2f} {unit:<8} {target:<26} load {os.getloadavg()[0]:.1f}", flush=True)


def grid_side(number):
    """The side for pane `number` of a project, from 0, that keeps them all in sight in a grid."""
    return "right" if number.bit_length() % 2 else "below"
