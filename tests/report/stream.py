"""Writes record streams from sbk-stream(5) alone, for cases that no real run gives on demand."""
import struct
import sys
import zlib

MS = 10**6
SECOND = 10**9
WRITE, READ, SYNC, END_TO_END = range(4)
OK, ERROR, MISS, OVERDUE = range(4)
WRITERS, READERS, FOLLOWERS, MIX = range(1, 5)
FULL_LOAD, DRAIN = 2, 3
END_OF_DATA, SECONDS, STOP = 0, 2, 4


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def encode(field: object) -> bytes:
    if isinstance(field, bytes):
        return field
    if isinstance(field, str):
        return field.encode(errors="surrogateescape") + b"\0"
    if isinstance(field, float):
        return varint(struct.unpack("<Q", struct.pack("<d", field))[0])
    if isinstance(field, dict):
        return varint(len(field)) + b"".join(encode(k) + encode(v) for k, v in field.items())
    assert isinstance(field, int)
    return varint(field)


def frame(kind: int, node: int, *fields: object) -> None:
    payload = b"".join(map(encode, fields))
    header = struct.pack("<II", kind | len(payload) << 8, node)
    sys.stdout.buffer.write(header + struct.pack("<I", zlib.crc32(header + payload)) + payload)


def reading(scope: int, name: str, amounts: dict) -> bytes:
    """Of a Host frame; the amounts are by the number of the counter."""
    fields = scope, name, sum(1 << n for n in amounts), *(amounts[n] for n in sorted(amounts))
    return b"".join(map(encode, fields))


def begin() -> None:
    sys.stdout.buffer.write(b"\x89SBK\r\n\x1a\n\x01\x00\xfe\xff")


def tick(time: int, connections: int = 0) -> None:
    frame(5, 0, time, connections, connections, *[0] * 17)


def end() -> None:
    frame(10, 0, SECONDS, 1, 0, 0, 0, 0, 0, {})


class Node:
    def __init__(self, number: int = 1, name: str = "one", warmup: int = 0, rate: float = 0.0,
                 clock_error: int = 0, options: dict | None = None, title: str = "Test",
                 facts: dict | None = None, job: str | None = None, delay: int = 0,
                 kinds: tuple = (WRITERS, READERS), misses_allowed: int = 0) -> None:
        """Without a job, even an empty one, its frames are of format 1.0."""
        self.number, self.series_count, self.totals = number, 0, [0, 0, 0]
        self.kinds = None if job is None else kinds
        loads = [field for kind in kinds for field in (kind, int(kind > 0), 0, misses_allowed)]
        frame(1, number, name, "test", title, "sbk -class test", 1800000000 * SECOND,
              delay + warmup, 0, 1, rate, 0.0, 0.0, 0.0, clock_error, options or {},
              facts or {"engine": "scripted"},
              *([job, delay, 10, 1, 0, *loads, "", 0] if self.kinds else []))

    def series(self, op: str = "write", role: int = WRITE, outcome: int = OK, paced: int = 0,
               endpoint: str = "", cause: str = "") -> int:
        load = [int(role % 2 == 1 and self.kinds[0] != MIX)] if self.kinds else []
        frame(2, self.number, self.series_count, role, outcome, paced, op, endpoint, cause, *load)
        self.series_count += 1
        return self.series_count - 1

    def add(self, series: int, ends: list | range, latency: int = MS, size: int = 1024,
            records: int = 1, wait: int = 0, ttfb: int = 0) -> None:
        steps = (after - before for before, after in zip([ends[0], *ends], ends))
        frame(3, self.number, 0, len(ends), ends[0], series, size, records, wait, ttfb,
              b"".join(varint(step << 1) + varint(latency) for step in steps))
        self.totals = [t + len(ends) * n for t, n in zip(self.totals, (1, records, size))]

    def summary(self, series: int, start: int, count: int, latency: int) -> None:
        """Takes a latency below 1024, whose bucket is itself."""
        frame(4, self.number, series, start, start + SECOND - 1, count, count, 0,
              count, latency, latency, count * latency, 0, latency, 1, count * 2, 0, 0)
        self.totals = [t + n for t, n in zip(self.totals, (count, count, 0))]

    def gauges(self, time: int, workers: int = 1, issued: int = 0, pending: int = 0,
               timeouts: int = 0, backlog: int = 0, max_workers: int = 0) -> None:
        frame(5, self.number, time, 0, 0, 0, workers, max_workers or workers, issued,
              issued * 1024, pending, pending * 1024, timeouts, backlog, *[0] * 8)

    def phase(self, phase: int, time: int, records: int) -> None:
        frame(6, self.number, phase, time, records, 0, records * 1024, 0)

    def counter(self, name: str, amount: int) -> None:
        frame(7, self.number, name, amount)

    def exemplar(self, series: int, time: int, latency: int, key: str, message: str = "") -> None:
        frame(8, self.number, series, 3, time, latency, 1024, key, "id-1", message)

    def host(self, time: int, span: int, *readings: bytes, machine: int = 1, rank: int = 0) -> None:
        frame(12, self.number, time, span, machine, rank, *readings)

    def finding(self, code: str, text: str) -> None:
        frame(9, self.number, code, text)

    def end(self, flushed: int = 0, failures: dict | None = None, reason: int = SECONDS,
            shortfall: int = 0) -> None:
        """Without a shortfall, the frame is of format 1.0."""
        frame(10, self.number, 7 if failures else reason, int(not failures), 0, flushed,
              *self.totals, failures or {}, *([shortfall, 0] if shortfall else []))
