import pytest

from tests.support.fault_run import VICTIMS, FaultRun


@pytest.mark.timeout(400)
@pytest.mark.logs("WARNING|outlived its supervisord")
def test_killing_every_process_twice_loses_and_doubles_nothing(instance, display):
    run = FaultRun(instance, display, panes=3, seed=1)
    assert run.run(kills=2 * len(VICTIMS), longest_pause=0.3) == []
    assert all(run.jobs.values())
