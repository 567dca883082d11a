"""Makes the streams of one random run, and checks their reports against the operations in them."""
import collections
import contextlib
import json
import random
import subprocess
import sys

from stream import DRAIN, MISS, MIX, MS, OK, READ, SECOND, WRITE, Node, begin, end, tick

Operation = collections.namedtuple("Operation", "job node op end latency size missed")
Client = collections.namedtuple("Client", "job node measured rate lenient operations")
dice = random.Random(sys.argv[1])
ROLES = {"write": WRITE, "read": READ}


def write_client(path: str, job: str, name: str, delay: int, warmup: int) -> Client:
    rate, lenient = dice.choice([0.0, 50.0, 80.0]), dice.randrange(2)
    finish = delay + warmup + dice.randrange(3000, 5000) * MS
    operations = [
        Operation(job, name, dice.choice(list(ROLES)), time, dice.randrange(1, 1000),
                  dice.choice([1, 1000, 1024, 1025, 2**20]), dice.random() < 0.1)
        for time in sorted(dice.sample(range(delay, finish), 300))]
    with open(path, "w") as file, contextlib.redirect_stdout(file):
        begin()
        node = Node(1, name, warmup, rate, title=job, job=job, delay=delay, kinds=(MIX, 0),
                    misses_allowed=lenient)
        series = {(op, missed): node.series(op, role, MISS if missed else OK, int(rate > 0))
                  for missed in (False, True) for op, role in ROLES.items()}
        for step in range(0, finish, 100 * MS):
            for each in operations:
                if step <= each.end < step + 100 * MS:
                    node.add(series[each.op, each.missed], [each.end], each.latency, each.size)
            if step + 100 * MS < finish:
                tick(step + 100 * MS)
        node.phase(DRAIN, finish, 0)
        node.end(shortfall=1)
        end()
    return Client(job, name, delay + warmup, rate, lenient,
                  [each for each in operations if each.end >= delay + warmup])


def report(paths: list, reduce: str, *options: str) -> list:
    merged = subprocess.check_output(["sbk-aggregate", "-reduce", reduce, *paths])
    result = subprocess.run(["sbk-perl", "-json", "-interval", "1", "-assert", "errors>=0",
                             *options], input=merged, stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in result.stdout.splitlines()]


def near(found: float, wanted: float) -> bool:
    return abs(found - wanted) <= 1e-9 * max(abs(wanted), 1)


def check_row(row: dict, start: int, stop: int) -> None:
    """Takes the times of its window, or of the measured span."""
    own = [c for c in clients if c.job == row["job"] and row.get("node", c.node) == c.node]
    kind = [e for c in own for e in c.operations if row["op"] in (e.op, "all")]
    limit = row.get("size")
    held = [e for e in kind
            if start <= e.end < stop and (limit is None or limit / 2 < e.size <= limit)]
    done = [e for e in held if not e.missed]
    assert (row["records"], row["misses"]) == (len(done), len(held) - len(done)), row
    assert row["bytes"] == sum(e.size for e in done), row
    assert row["latency_ns"]["max"] == max((e.latency for e in done), default=0), row
    if row["type"] == "window" or row.get("window") or limit:
        return
    begun = max(start, min(c.measured for c in own))
    assert near(row["start"], (begun - origin) / SECOND), row
    last = max(e.end for c in own for e in c.operations)  # Every client runs a mix.
    assert near(row["seconds"], (min(stop, last) - begun) / SECOND), row
    assert row.get("offered_rate", 0) == sum(c.rate for c in own), row


def check(lines: list, start: int, stop: int) -> None:
    counted = {"window": 0, "total": 0}
    for row in lines:
        if row["type"] == "window" or row.get("window"):
            second = origin + int(row["start"]) * SECOND
            finish = origin + round((row["start"] + row["seconds"]) * SECOND)
            check_row(row, second, max(second + SECOND, finish + 1))  # The last may be longer.
        elif row["type"] in ("total", "overall"):
            check_row(row, start, stop)
        if row["type"] in counted:
            counted[row["type"]] += row["records"]
    wanted = sum(start <= e.end < stop and not e.missed for c in clients for e in c.operations)
    assert counted == {"window": wanted, "total": wanted}, counted
    for verdict in lines[-1]["verdicts"]:
        assert verdict["value"] == sum(
            e.missed and e.op == verdict["op"] and start <= e.end < stop
            for c in clients if c.job == verdict["job"] and not c.lenient for e in c.operations)


clients, paths = [], []
for job in dice.sample(["db", "backup", "scan"], dice.randrange(2, 4)):
    delay, warmup = dice.choice([0, 300 * MS, SECOND]), dice.choice([0, 0, 450 * MS])
    for name in dice.sample(["a", "b", "c"], dice.randrange(1, 4)):
        paths.append(f"{job}-{name}.sbk")
        clients.append(write_client(paths[-1], job, name, delay, warmup))
origin = min(client.measured for client in clients)

for options, start, stop in ([], 0, 99), (["-span", "1:3"], 1, 3):
    for reduce, split in ("false", "op"), ("true", "node"), ("false", "size"):
        lines = report(paths, reduce, "-by", split, *options)
        check(lines, origin + start * SECOND, origin + stop * SECOND)
        assert lines[-1]["nodes"] == len({client.node for client in clients})
        assert lines == report(dice.sample(paths, len(paths)), reduce, "-by", split, *options)
