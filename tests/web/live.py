"""live.py PORT PID: watches the console on that port, and at last ends it."""
import os
import signal
import subprocess
import sys

from browser import Browser, expect

PORT, CONSOLE = sys.argv[1], int(sys.argv[2])
SITE = f"http://127.0.0.1:{PORT}/"
STORY = os.environ["SBK_BUILDDIR"] + "/tests/web/story.helper"


class Run:
    """Publishes the first half of a story at once, and the rest when told to."""

    def __init__(self, name: str, nodes: int) -> None:
        stream = subprocess.check_output([STORY, "40", str(nodes), "north"], input=b"")
        self.report = subprocess.Popen(
            ["sbk-perl", "-interval", "1", "-wq", "-out", "WebLogger", "-webport", PORT,
             "-boardname", name],
            stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, bufsize=0)
        assert self.report.stdin and self.report.stderr
        self.report.stdin.write(stream[:len(stream) // 2])
        self.rest = stream[len(stream) // 2:]
        self.url = self.report.stderr.readline().split()[-1].decode()

    def finish(self) -> None:
        self.report.communicate(self.rest)
        expect(self.report.returncode, 0)


with Browser() as page:
    page.open(SITE, ready=".notice")
    page.wait_for(".notice", "No runs yet")

    first = Run("first", 1)
    page.wait_for("h1", "firstactive")
    page.wait_for(".gauges", "2 writers")
    expect(page.texts(".tile b")[:3], ["8", "0.0313", "4.4 ms"])
    expect(page.hover("Throughput", 0.001, 0.5)[-2:], ["write requests", "10"])
    expect(page.texts("table"), [])

    second = Run("second", 3)
    page.wait_for("h1", "secondactive")
    page.wait_for(".gauges", "3 connections")
    second.report.kill()
    page.wait_for("h1", "secondabandoned")
    expect([option.split(" · ")[::2] for option in page.value(
        "[...document.querySelectorAll('option')].map(option => option.text)")],
        [["second", "abandoned"], ["first", "active"]])

    page.open(first.url + "&token=abc")
    expect(page.texts("h1"), ["firstactive"])
    first.finish()
    page.wait_for("h1", "firstcompleted")
    expect(page.table("By operation")[0]["Records"], "320")
    expect(page.hover("Throughput", 0.999, 0.5)[0], "39 s to 40 s")
    expect([url for url in page.requests if not url.startswith((SITE, "data:"))], [])
    expect([url for url in page.requests if url.startswith(SITE) and "token=abc" not in url], [])

    page.open(SITE, ready="h1")
    with subprocess.Popen(
            ["sbk", "-class", "null", "-delay-us", "1000", "-seconds", "0", "-interval", "0.2",
             "-out", "WebLogger", "-webport", PORT, "-job", "db", "-readers", "3",
             "-job", "backup", "-writers", "5"], stdout=subprocess.DEVNULL) as jobs:
        try:
            page.wait_for(".tabs", "db.read")
            page.wait_for(".tabs", "backup.write")
            page.click("db.read")
            page.wait_for(".gauges", "0 writers3 readers")
            page.click("backup.write")
            page.wait_for(".gauges", "5 writers0 readers")
        finally:
            jobs.terminate()
    page.open(first.url)

    os.kill(CONSOLE, signal.SIGTERM)
    page.wait_for(".notice", "does not answer")
    expect(page.texts("h1"), ["firstcompleted"])
