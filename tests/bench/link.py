"""A loopback proxy that is slow, far away and unreliable, and counts what it carries."""

import asyncio
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

PACKET_BYTES = 1460


@dataclass
class Link:
    """Each way has the whole rate and half of the round trip. Connecting takes a round trip."""

    bytes_per_second: float = float("inf")
    round_trip_seconds: float = 0
    mean_bytes_between_cuts: float = 0  # 0 for no cuts
    url: str = ""
    up: int = 0
    down: int = 0
    cuts: int = 0
    chance: random.Random = field(default_factory=lambda: random.Random(1))

    def cuts_within(self, size: int) -> int | None:
        if not self.mean_bytes_between_cuts:
            return None
        place = int(self.chance.expovariate(1 / self.mean_bytes_between_cuts))
        return place if place < size else None

    async def send(
        self, reader: asyncio.StreamReader, flight: asyncio.Queue[tuple[float, bytes]], way: str
    ) -> None:
        free = 0.0
        with suppress(ConnectionError):
            while data := await reader.read(PACKET_BYTES):
                cut = self.cuts_within(len(data))
                data = data[:cut]
                setattr(self, way, getattr(self, way) + len(data))
                free = max(free, time.monotonic()) + len(data) / self.bytes_per_second
                flight.put_nowait((free + self.round_trip_seconds / 2, data))
                if cut is not None:
                    self.cuts += 1
                    break
        flight.put_nowait((0, b""))

    async def carry(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, way: str
    ) -> None:
        flight: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()
        sender = asyncio.create_task(self.send(reader, flight, way))
        while (packet := await flight.get())[1] and not writer.is_closing():
            await asyncio.sleep(packet[0] - time.monotonic())
            writer.write(packet[1])
        sender.cancel()

    async def relay(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, port: int
    ) -> None:
        await asyncio.sleep(self.round_trip_seconds)
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        ways = [self.carry(reader, far_writer, "up"), self.carry(far_reader, writer, "down")]
        tasks = [asyncio.create_task(way) for way in ways]
        with suppress(asyncio.CancelledError):  # the proxy is closing
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()
        writer.close()
        far_writer.close()


@contextmanager
def link_to(port: int, link: Link) -> Iterator[Link]:
    ready, done = threading.Event(), threading.Event()

    async def serve() -> None:
        server = await asyncio.start_server(lambda r, w: link.relay(r, w, port), "127.0.0.1", 0)
        link.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        ready.set()
        await asyncio.to_thread(done.wait)
        server.close()

    thread = threading.Thread(target=asyncio.run, args=[serve()])
    thread.start()
    ready.wait()
    try:
        yield link
    finally:
        done.set()
        thread.join()
