"""Runs seeded combinations of options on the witness driver: model.py FIRST_SEED COUNT.

Each case checks that the store saw what was asked for, in total and in every stretch, and that the
report says what the store saw. No check depends on how fast the machine is.
"""
import collections
import json
import math
import os
import random
import shlex
import shutil
import subprocess
import sys

Op = collections.namedtuple("Op", "name place size moved in_flight")
WRITES = ("put", "update", "delete", "move")
MIXES = {
    "messages": ["put=1", "put=1,stat=99", "put=3,stat=7", "put=1,stat=1"],
    "bytes": ["put=1", "get=1", "get=9,put=1", "get=1,put=1"],
    "items": ["put=1", "get=1", "get=1", "get=99,update=1", "get=9,update=1", "get=7,put=3",
              "get=45,stat=30,put=15,delete=10", "get=2,put=1,delete=1", "get=3,move=1"],
}
SIZES = {"fixed": {1024: 1}, "weighted:512=9,2048=1": {512: 9, 2048: 1},
         "weighted:512=1,1024=1": {512: 1, 1024: 1}, "uniform:600:900": None, "sweep:700:709": None}
NEIGHBOUR = ["-job", "neighbour", "-class", "null", "-delay-us", "1", "-records", "20",
             "-size", "100", "-rate", "1000", "-start-delay", "0.01"]


def expect(condition, *why):
    if not condition:
        raise AssertionError(" ".join(map(str, why)))


class Case:
    def __init__(self, seed):
        draw = random.Random(seed)
        pick = draw.choice
        self.addressing = pick(["messages", "bytes", "keys", "keys", "names", "names"])
        self.keyed = self.addressing in ("keys", "names")
        self.nodes, self.workers = draw.randint(1, 4), pick([1, 2, 3, 4, 10, 16])
        self.depth, self.items = pick([1, 1, 2, 8]), pick([7, 40, 300])
        self.follows = self.addressing != "messages" and draw.random() < 0.15
        self.readers = pick([1, 2, 5]) if self.follows else 0
        mix = "put=1" if self.follows else pick(MIXES["items" if self.keyed else self.addressing])
        self.mix = {op: int(weight) for op, weight in (each.split("=") for each in mix.split(","))}
        self.uses_stored = self.addressing != "messages" and set(self.mix) != {"put"}
        self.shrinks = bool({"delete", "move"} & set(self.mix))
        if self.shrinks:
            self.items = max(self.items, 12 * self.nodes)
        self.sizes = pick([each for each in SIZES if self.addressing != "bytes" or SIZES[each]])
        chooses = self.uses_stored or self.addressing == "bytes"
        self.access = pick(["sequential", "random", "shuffle", "zipf"]) if chooses else "sequential"
        self.limit = pick(["records", "records", "totalrecords", "bytes", "seconds"])
        self.amount = {"records": pick([5, 100, 333]), "totalrecords": pick([3, 200, 1001]),
                       "bytes": pick([20000, 150000]), "seconds": 0.1}[self.limit]
        timed = self.limit == "seconds"
        self.rate = pick([2000, 6000]) if timed or draw.random() < 0.4 else 0
        self.warmup = 0.05 if timed and draw.random() < 0.4 else 0
        self.ramp = draw.random() < 0.15
        self.sync = pick([0, 0, 1, 7]) if set(self.mix) & set(WRITES) else 0
        self.verify = ("get" in self.mix or self.follows) and draw.random() < 0.5
        self.named = self.addressing == "keys" and draw.random() < 0.7
        self.seed = seed + 1 if draw.random() < 0.3 else 0
        self.has_neighbour = draw.random() < 0.3
        self.span = sorted(draw.sample(range(0, 60), 2)) if draw.random() < 0.4 else None
        self.options = ["-writers", self.workers, "-async-depth", self.depth,
                        "-access", self.access, "-" + self.limit, self.amount,
                        "-size", 1024, "-size-distribution", self.sizes,
                        "-totalrate", self.rate, "-warmup", self.warmup, "-sync", self.sync,
                        "-verify", self.verify, "-data-seed", self.seed]
        self.options += ["-readers", self.readers] if self.follows else ["-mix", mix]
        self.options += ["-wstep", 2, "-wsec", 0.004] if self.ramp else []

    def command(self, options):
        words = ["sbk-run", "-class", "witness", "-addressing", self.addressing,
                 "-length", self.items * 2048, *(["-dataset", "d"] if self.named else []), *options]
        return [str(word) for word in words]

    def run_nodes(self, options, nodes, neighbour):
        """Leaves the stream in all.sbk. One node is launched; several are merged by hand."""
        if nodes == 1 and neighbour:
            subprocess.run(["sbk", "-save", "all.sbk", "-replace", "true", *NEIGHBOUR,
                            "-job", "main", *self.command(options)[1:]],
                           stdout=subprocess.DEVNULL, check=True)
            return
        options = options + (["-job", "main"] if neighbour else [])
        streams, runs = [f"node{node}.sbk" for node in range(nodes)], []
        for node, name in enumerate(streams):
            with open(name, "wb") as stream:
                place = ["-partition-count", nodes, "-partition-index", node]
                runs.append(subprocess.Popen(self.command(options + place), stdout=stream))
        expect([run.wait(120) for run in runs] == [0] * nodes, "sbk-run failed")
        if neighbour:
            streams.insert(nodes // 2, "neighbour.sbk")
            with open("neighbour.sbk", "wb") as stream:
                subprocess.run(["sbk-run", *NEIGHBOUR], stdout=stream, check=True)
        with open("all.sbk", "wb") as merged:
            subprocess.run(["sbk-aggregate", *streams], stdout=merged, check=True)

    def run(self, options, nodes=1, neighbour=False):
        """Returns the totals by operation, and the log of each worker."""
        shutil.rmtree("logs", ignore_errors=True)
        os.mkdir("logs")
        self.run_nodes(options, nodes, neighbour)
        logs = {}
        for name in os.listdir("logs"):
            with open("logs/" + name) as log:
                logs[name[0], int(name[2:])] = [
                    Op(op, place, *map(int, rest)) for op, place, *rest in map(str.split, log)]
        return reported(), logs

    def fill(self):
        os.mkdir("items")
        if self.addressing == "bytes":
            self.run(["-size", 512, "-records", self.items * 4], self.nodes)
        elif self.uses_stored:
            self.run(["-size", 1024, "-records", self.items, "-writers", 3])
        return {"items/" + name for name in os.listdir("items")}


def reported(*options, job="main"):
    report = subprocess.check_output(["sbk-perl", "-json", *options, "all.sbk"])
    return {line["op"]: line for line in map(json.loads, report.splitlines())
            if line["type"] == "total" and (line.get("job") or "main") == job}


def dumped():
    text = subprocess.run(["sbk-dump", "-warmup", "true", "all.sbk"], stdout=subprocess.PIPE,
                          check=True, text=True).stdout.splitlines()
    records = [dict(zip(text[0].split("\t"), line.split("\t"))) for line in text[1:]]
    return [each for each in records if each["op"] != "write"]  # that one is the neighbour's


def check_neighbour(case):
    """Another job, with its own driver, rate and start, keeps its own row and span."""
    row = reported(job="neighbour")["write"]
    expect((row["records"], row["bytes"]) == (20, 20 * 100), "the neighbour did", row["records"])
    expect(row["seconds"] >= 0.0195, "the neighbour took", row["seconds"])


def check_span(case):
    """A part of the run has the operations that completed in it."""
    start, end = (1e6 * milliseconds + 1e9 * case.warmup for milliseconds in case.span)
    totals = reported("-span", "{}ms:{}ms".format(*case.span))
    inside = collections.Counter(
        each["op"] for each in dumped() if each["outcome"] == "ok"
        and start <= int(each["start_ns"]) + int(each["latency_ns"]) < end)
    for name in set(inside) | set(totals):
        count = totals[name]["records"] if name in totals else 0
        expect(count == inside[name], "the span has", count, name, "instead of", inside[name])


def check_report(case, totals, logs):
    seen = [op for log in logs.values() for op in log]
    records = dumped() if case.warmup else []
    for name in {op.name for op in seen} | set(totals) - {"end-to-end"}:
        ops = [op for op in seen if op.name == name]
        row, witnessed = totals[name], (len(ops), sum(op.moved for op in ops))
        expect(row["errors"] == row["misses"] == 0, name, "failed")
        if case.warmup:
            done = [each for each in records if each["op"] == name and each["outcome"] == "ok"]
            recorded = len(done), sum(int(each["bytes"]) for each in done)
            expect(recorded == witnessed, name, recorded, witnessed)
            expect(row["records"] <= len(ops), name, "has more records than the store saw")
        else:
            expect((row["records"], row["bytes"]) == witnessed, name, row["records"], witnessed)


def check_limit(case, ops):
    if case.limit == "bytes":
        moved = sum(op.moved or op.size for op in ops)
        over = case.nodes * case.workers * case.depth * 2048
        expect(0 <= moved - case.amount * case.nodes <= over, "moved", moved, "bytes")
    elif case.limit != "seconds":
        expect(len(ops) == case.amount * (case.nodes if case.limit == "records" else 1), len(ops))
    elif not case.ramp:
        overdue = sum(int(each["records"]) for each in dumped() if each["outcome"] == "overdue")
        due = case.rate * (case.amount + case.warmup)
        expect(abs(len(ops) + overdue - due) <= 1, len(ops), "done and", overdue, "overdue of", due)


def check_shares(what, values, weights, slack):
    """Every stretch has each value in its proportion: the surplus so far stays within a band."""
    for value, weight in weights.items():
        surplus = low = high = 0
        for each in values:
            surplus += (each == value) - weight / sum(weights.values())
            low, high = min(low, surplus), max(high, surplus)
        expect(high - low <= slack, what, value, "is off by", high - low, "in some stretch")


def check_stretch(case, ops, slack):
    check_shares("operation", [op.name for op in ops], case.mix, slack)
    # A size is shortened at the end of a range.
    if SIZES[case.sizes] and case.addressing != "bytes":
        for name in case.mix:
            sizes = [op.size for op in ops if op.name == name]
            check_shares("size", sizes, SIZES[case.sizes], slack)


def check_mix(case, loads):
    ops = [op for log in loads for op in log]
    low, high = ((min(SIZES[case.sizes]), max(SIZES[case.sizes])) if SIZES[case.sizes]
                 else map(int, case.sizes.split(":")[1:]))
    expect(all(low <= op.size <= high for op in ops), "a size is out of range")
    # While a set is empty, creates go ahead of their turn.
    slack = 4 + (2 * case.workers * case.nodes if case.shrinks else 0)
    if case.limit in ("records", "totalrecords"):
        for name, weight in case.mix.items():
            count = sum(op.name == name for op in ops)
            share = weight / sum(case.mix.values())
            expect(abs(count - len(ops) * share) <= slack / 2, name, "was done", count, "times")
    if case.rate:
        rounds = min(map(len, loads))
        check_stretch(case, [log[turn] for turn in range(rounds) for log in loads], slack)
    else:
        for log in loads:
            check_stretch(case, log, slack)


def check_worker(case, log):
    unsynced = 0
    for op in log:
        if op.name == "sync":
            expect(op.in_flight == 0 and (unsynced == case.sync or op is log[-1]), "early sync")
        unsynced = 0 if op.name == "sync" else unsynced + (op.name in WRITES)
        expect(op.in_flight <= case.depth and (not case.sync or unsynced <= case.sync), "too many")
    expect(not case.sync or unsynced == 0, "the last writes were not synced")
    if not (case.rate or case.sync or case.shrinks) and len(log) >= 2 * case.depth:
        expect(log[0].in_flight == case.depth, "the depth is", log[0].in_flight)


def check_access(case, ops):
    places = collections.Counter(op.place for op in ops if op.name == "get")
    count = sum(places.values())
    if not case.keyed or set(case.mix) - {"get", "update"} or not count:
        return
    if case.access == "zipf":
        share = 1 / sum(rank ** -0.99 for rank in range(1, case.items + 1))
        hottest = max(places.values())
        expect(abs(hottest - count * share) <= 5 * math.sqrt(count * share) + 2,
               "the hottest item got", hottest, "of", count)
    elif case.access != "random" and set(case.mix) == {"get"} and case.limit == "totalrecords":
        passes = math.ceil(count / case.items) + (case.access == "shuffle") * count // case.items
        if case.items >= 2 * case.nodes * case.workers:
            expect(max(places.values()) <= 2 * passes, "an item was read too often")
        if count <= case.items:
            expect(len(places) == count, "an item was read twice in one pass")


def check_items(case, before, ops):
    after = {"items/" + name for name in os.listdir("items")}
    counts = collections.Counter(op.name for op in ops)
    created = {op.place for op in ops if op.name == "put"} - before
    if case.shrinks or case.addressing == "names" or not case.uses_stored:
        expect(len(after) == len(before) + counts["put"] - counts["delete"], "items were lost")
    reads = [op.place for op in ops if op.name == "get"]
    if case.access == "random" and len(created) > 2 * len(before) and len(reads) > 100:
        expect(created & set(reads), "no created item was ever read")
    # A later run finds exactly what is left, and the sizes that a data set was written with.
    if after and (case.named or case.addressing == "names" or not case.shrinks):
        _, logs = case.run(["-readers", 3, "-once", "true"])
        expect(sorted(op.place for log in logs.values() for op in log) == sorted(after),
               "a later run did not read each item once")
    if case.named and case.uses_stored:
        sizes = {1024, *map(os.path.getsize, after)}
        _, logs = case.run(["-write-operation", "update", "-records", 2])
        expect(all(min(sizes) <= op.size <= max(sizes) for op in logs["w", 0]),
               "the data set forgot its size")


def check(seed):
    case = Case(seed)
    try:
        before = case.fill()
        totals, logs = case.run(case.options, case.nodes, case.has_neighbour)
        check_report(case, totals, logs)
        if case.has_neighbour:
            check_neighbour(case)
        if case.span and not (case.has_neighbour and case.warmup):
            check_span(case)
        side = "w" if set(case.mix) & set(WRITES) else "r"
        loads = [[op for op in logs[side, worker] if op.name != "sync"]
                 for worker in range(case.nodes * case.workers)]
        ops = [op for log in loads for op in log]
        check_limit(case, ops)
        check_mix(case, loads)
        for worker in range(len(loads)):
            check_worker(case, logs[side, worker])
        check_access(case, ops)
        if case.follows and (case.keyed or case.limit != "seconds"):
            read = [op.place for key, log in logs.items() if key[0] == "r" for op in log]
            expect(sorted(read) == sorted(op.place for op in ops), "readers did not follow")
        if case.keyed:
            check_items(case, before, ops)
    except (AssertionError, subprocess.SubprocessError) as failure:
        print(f"seed {seed}: {failure}\n  on {case.nodes} nodes, after {case.items} items:",
              shlex.join(case.command(case.options)), file=sys.stderr)
        return False
    return True


def main(first, count):
    failed = 0
    for seed in range(first, first + count):
        os.mkdir("case")
        os.chdir("case")
        failed += not check(seed)
        os.chdir("..")
        shutil.rmtree("case")
    print(count - failed, "of", count, "cases hold")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), int(sys.argv[2])))
