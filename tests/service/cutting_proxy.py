"""A loopback proxy that cuts connections at random."""

import random
import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        proxy = self.server
        budgets = proxy.budgets
        budget = proxy.random.randrange(1, proxy.random.choice(budgets))
        with socket.create_connection(proxy.target) as far, suppress(ConnectionError):
            for side in (self.request, far):
                side.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            other = {self.request: far, far: self.request}
            while budget > 0 and budgets is proxy.budgets:  # new budgets cut all
                for side in select.select(list(other), [], [])[0]:
                    data = side.recv(4096)
                    if not data:
                        return
                    if side is self.request:
                        proxy.sent.extend(data)
                        proxy.before_passing(data)
                    else:
                        proxy.received += len(data)
                    data = proxy.change(data, side is self.request)
                    other[side].sendall(data[: max(budget, 0)])
                    budget -= len(data)
        proxy.cuts += 1


@contextmanager
def cutting_proxy(url, budgets, seed=1):
    """Each connection passes a random count of bytes, below one of `budgets`, and is then cut."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        proxy.target = ("127.0.0.1", int(url.rsplit(":", 1)[1]))
        proxy.url = f"http://127.0.0.1:{proxy.server_address[1]}"
        proxy.random, proxy.budgets = random.Random(seed), budgets
        proxy.cuts, proxy.sent, proxy.received = 0, bytearray(), 0
        proxy.change = lambda data, is_up: data
        proxy.before_passing = lambda data: None  # what a client has sent
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
