import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from talkak.proto.errors import Unavailable
from talkak.proto.host.paths import Home
from talkak.proto.host.supervision import Supervisor


@pytest.mark.parametrize("said", [b"", b"HTT", b"HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n<?xml"])
def test_a_supervisord_that_is_killed_as_it_answers_is_not_running(tmp_path, said):
    home = Home.at(tmp_path)
    home.prepare()
    with socket.create_server(str(home.socket("supervisor")), family=socket.AF_UNIX) as server:
        with ThreadPoolExecutor() as pool:
            asked = pool.submit(Supervisor(home).programs)
            with server.accept()[0] as connection, connection.makefile("rb") as request:
                next(line for line in request if b"</methodCall>" in line)
                connection.sendall(said)
        with pytest.raises(Unavailable):
            asked.result()
