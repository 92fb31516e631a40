import zmq

from talkak.proto.bus.select_loop import SelectLoop
from talkak.proto.bus.socket import LoopSocket, new_socket


def test_a_peer_that_arrives_during_another_use_of_the_socket_is_noticed():
    loop, idle = SelectLoop(), []
    with new_socket(zmq.DEALER, immediate=1) as dealer, new_socket(zmq.ROUTER) as router:
        router.bind("ipc://*")
        port = LoopSocket(loop, dealer, print, idle=lambda: idle.append(True))
        assert loop.run_until(lambda: idle, 60)
        idle.clear()
        assert not port.send([b"early"])
        dealer.connect(router.last_endpoint.decode())
        assert dealer.poll(60_000, zmq.POLLOUT)  # swallows the edge
        port.look_again()
        assert loop.run_until(lambda: idle, 0)
    loop.close()
