"""The time of `talkak audit` on a synthetic history, and what it costs the gatekeeper meanwhile."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import click
import psutil

from benchmarks.harness import report, scratch_instance, timed
from benchmarks.histories import up_with_record
from talkak.proto.messages.actor import Ping


@click.command()
@click.option("--megabytes", default=500)
def main(megabytes):
    with scratch_instance() as instance, ThreadPoolExecutor(1) as pool:
        up_with_record(instance, megabytes, "transcript_scanner", "gatekeeper")
        gatekeeper = psutil.Process(instance.call(Ping(), to="gatekeeper").pid)
        memory, cpu, started, pings = (
            gatekeeper.memory_info().rss,
            sum(gatekeeper.cpu_times()[2:4]),
            time.monotonic(),
            [],
        )
        audit = pool.submit(instance.run, "audit", "--json")
        while not audit.done():
            pings += timed(lambda: instance.call(Ping(), to="gatekeeper"), 1)
            time.sleep(0.05)
        seconds, found = time.monotonic() - started, json.loads(audit.result().stdout)
        what = f"{megabytes} MB: {found['commands']:,} commands, {found['final_replies']:,} replies"
        report(f"talkak audit, {what}", seconds, "s", at_most=20 * megabytes / 500)
        report("  CPU of its process", sum(gatekeeper.cpu_times()[2:4]) - cpu, "s")
        report("  the gatekeeper's slowest answer meanwhile", 1000 * max(pings), "ms")
        report("  the gatekeeper's growth", (gatekeeper.memory_info().rss - memory) / 1e6, "MB")


if __name__ == "__main__":
    main()
