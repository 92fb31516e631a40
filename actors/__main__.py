"""`python -m talkak.actors NAME` is the command of each program in supervisord.conf."""

import sys

from talkak.proto import lean

lean.without_openssl()
lean.without_archives()
lean.without_pydantic_plugins()

from talkak.actors.runtime.runner import run  # noqa: E402

run(sys.argv[1])
