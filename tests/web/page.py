"""Checks the pages that page.sh wrote against the figures in story.c."""
import re
import sys
from pathlib import Path

from browser import Browser, expect

AWKWARD = sys.argv[1]


def tiles(page: Browser) -> dict[str, str]:
    return dict(zip(page.texts(".tile span"), page.texts(".tile b")))


def check_sound(page: Browser) -> None:
    """Nothing was fetched or injected, every figure is a number, and nothing sticks out."""
    expect([url for url in page.requests if not url.startswith(("file:", "data:"))], [])
    expect(page.value("document.images.length"), 0)
    expect(re.findall(r"NaN|Infinity|undefined|\[object", page.value(
        "document.querySelector('main').innerHTML")), [])
    expect(page.value("document.documentElement.scrollWidth <= innerWidth"), True)


def check_figures(page: Browser) -> None:
    page.open("one.html")
    expect(page.texts("h1"), ["SBK Storycompleted"])
    expect(tiles(page), {
        "Records/s": "8", "MB/s": "0.0313", "Median latency": "4.4 ms", "p99 latency": "8.81 ms",
        "Worst latency": "900 ms", "Errors and misses": "0"})
    notices = page.texts(".notice strong")
    assert {"put.p50<5ms passed", "copy.p50<1ms failed", "page-cache"} <= set(notices), notices
    expect([(row["Operation"], row["Records"], row["Errors"], row["max"])
            for row in page.table("By operation")],
           [("put", "160", "0", "900 ms"), ("copy", "40", "0", "44 ms"),
            ("get", "200", "1", "1.1 ms"), ("all", "400", "1", "900 ms")])
    expect([(row["Latency"], row["Ended at"]) for row in page.table("Slowest operations")],
           [("900 ms", "11 s")])
    assert "By node" not in page.texts("h2")
    page.click("get")
    expect(tiles(page)["Median response"], "1.55 ms")
    expect(tiles(page)["Errors and misses"], "1")
    assert "Response time of get" in page.texts("h2")
    check_sound(page)


def check_charts(page: Browser) -> None:
    page.open("one.html")
    expect(len(page.texts(".plot text.label")), 2 * len(page.texts(".plot")))
    expect(page.hover("Throughput", 0.52, 0.5),
           ["10 s to 11 s", "put", "8", "copy", "2", "get", "10", "all", "20", "failed", "1"])
    expect(page.hover("Latency of put", 0.52, 0.5)[-2:], ["max", "900 ms"])
    expect(page.hover("Latency of put", 0.12, 0.5)[:3], ["2 s to 3 s", "p50", "4.4 ms"])
    expect(page.hover("Latency heat map of put", 0.52, 0.99),
           ["10 s to 11 s", "903 ms to 1.07 s", "0", "share", "0%"])
    expect(page.hover("Latency heat map of put", 0.52, 0.975)[1:],
           ["759 ms to 903 ms", "1", "share", "12.5%"])
    expect(page.hover("Latency by percentile", 0.999, 0.5)[:3], ["99.999%", "put", "900 ms"])
    expect(page.hover("Workers", 0.5, 0.5)[1:], ["writers", "2", "readers", "3"])

    page.point("Throughput", 0.26, 0.5)
    page.point("Throughput", 0.26, 0.5, "mousePressed")
    page.point("Throughput", 0.49, 0.5)
    page.point("Throughput", 0.49, 0.5, "mouseReleased")
    expect(page.hover("Latency of put", 0.99, 0.5)[0], "9 s to 10 s")
    page.click("Show the whole run")
    expect(page.hover("Latency of put", 0.99, 0.5)[0], "19 s to 20 s")


def check_looks(page: Browser) -> None:
    def is_dark() -> bool:
        colour = page.value("getComputedStyle(document.body).backgroundColor")
        return int(re.findall(r"\d+", colour)[0]) < 128

    page.prefer("light")
    expect(is_dark(), False)
    page.prefer("dark")
    expect(is_dark(), True)
    page.click("◐")
    expect(is_dark(), False)
    page.resize(400, 800)
    page.open("one.html")
    check_sound(page)
    page.resize(1280, 900)


def check_cluster(page: Browser) -> None:
    page.open("many.html")
    expect(page.value("document.title"), AWKWARD)
    expect(page.texts(".command"), [AWKWARD])
    page.wait_for(".notice span", AWKWARD)
    expect(tiles(page)["Records/s"], "320")
    expect(tiles(page)["Median latency"], "4.4 ms")
    expect({row["Endpoint"]: row["Records"] for row in page.table("By endpoint")},
           {"east": "3,200", "west": "800", AWKWARD: "4,000"})
    expect(len(page.table("By node")), 3 * 40)
    page.click("max", page.card("By node"))
    expect(page.table("By node")[0]["Node"], "node40")
    expect([(row["Node"], row["Message"]) for row in page.table("First failures")],
           [("node40", AWKWARD)])
    check_sound(page)


def check_day(page: Browser) -> None:
    assert Path("day.html").stat().st_size < 12 << 20
    page.open("day.html")
    expect(page.table("By operation")[0]["Records"], "691,200")
    # The drawing grows with the pixels, not with the windows, and still holds the one spike.
    assert page.value("document.querySelector('.plots').innerHTML.length") < 1 << 20
    spike = page.hover("Latency of put", 0.5, 0.98)
    expect([spike[0], spike[-1]], ["12 h to 12 h 5 s", "900 ms"])
    check_sound(page)


def check_broken_streams(page: Browser) -> None:
    page.open("joined.html")
    expect(page.texts(".pill"), ["completed"])
    page.value("(list => { list.value = '1'; list.dispatchEvent(new Event('change')); })"
               "(document.querySelector('select'))")
    expect(page.texts(".pill"), ["incomplete"])
    page.wait_for(".notice.bad", "truncated")
    check_sound(page)
    page.open("unfinished.html")
    expect(page.texts(".pill"), ["incomplete"])
    expect(page.hover("Throughput", 0.99, 0.5)[0], "8 s to 9 s")
    page.open("empty.html", ready=".notice.bad")


def check_real_run(page: Browser) -> None:
    page.open("real.html")
    assert page.texts(".command")[0].startswith("sbk -class perlbench")
    assert page.table("Slowest operations")
    # On a busy machine the worker may miss any one window, so none is singled out.
    expect(max(page.hover("Workers", across / 10 + 0.05, 0.5)[1:] for across in range(10)),
           ["writers", "1"])
    check_sound(page)


def check_jobs(page: Browser) -> None:
    page.open("jobs.html")
    expect(sorted((row["Job"], row["Operation"], row["Records"])
                  for row in page.table("By operation")),
           [("backup", "write", "40"), ("db", "all", "100"), ("db", "read", "70"),
            ("db", "write", "30")])
    page.click("db.all")
    assert "100 records" in page.texts(".tile small")
    assert {"Response time of db.all", "Workers of db"} <= set(page.texts("h2"))
    assert {"Settings of db", "Settings of backup"} <= set(page.texts("summary"))
    check_sound(page)


def check_span(page: Browser) -> None:
    page.open("steady.html")
    page.wait_for(".subtitle", "steady stretch from 0 s to 4 s")
    expect(page.table("By operation")[0]["Records"], "32")
    expect(page.value(f"{page.card('Throughput')}.querySelectorAll('.measured').length"), 1)
    check_sound(page)


def check_odd_runs(page: Browser) -> None:
    for name, state in ("single", "completed"), ("stuck", "incomplete"), ("extreme", "completed"):
        page.open(f"{name}.html", ready=".tile")
        check_sound(page)
        expect(page.texts(".pill"), [state])
        for title in page.texts(".plot h2"):
            page.hover(title, 0.5, 0.5)
            check_sound(page)


def check_document(page: Browser) -> None:
    page.open("document.html")
    expect(page.texts("h1, .notice.good, td.bad"), [AWKWARD] * 3)
    expect([row["p99"] for row in page.table("Figures")], ["2.5 ms", "1 ms", "–"])
    expect(page.hover("Curve", 0.99, 0.7), [f"{AWKWARD}: peak", "Rate", "4 k", "p99", "900 µs"])
    check_sound(page)


with Browser() as browser:
    for check in (check_figures, check_charts, check_looks, check_cluster, check_day,
                  check_broken_streams, check_real_run, check_jobs, check_span, check_odd_runs,
                  check_document):
        print("==", check.__name__, flush=True)
        check(browser)
