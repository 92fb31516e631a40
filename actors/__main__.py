"""`python -m talkak.actors NAME` is the command of each actor in supervisord.conf."""

import sys

from talkak.actors.runtime.runner import run

run(sys.argv[1])
