"""Processes that a test starts and need not wait for. They are ended and reaped when the test run ends."""

import subprocess

_started = []


def spawn(command, **options):
    _started.append(process := subprocess.Popen(command, **options))
    return process


def end_all():
    while _started:
        with _started.pop() as process:
            process.kill()
