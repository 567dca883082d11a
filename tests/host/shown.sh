#!/bin/sh
# The hosts' counters as metrics and on the page.
# shellcheck source=tests/host/lib.sh
. "$SBK_SRCDIR/tests/host/lib.sh"
need chromium curl
need_feature MICROHTTPD

script run.sbk <<'END'
node = Node(facts={"host": 'a"<b>'})
series = node.series("read", READ)
for second in range(10):
    time = (second + 1) * SECOND
    node.add(series, range(time - SECOND, time, 10 * MS))
    node.host(time, SECOND, reading(0, "", {0: 500 * MS if second == 5 else 0}),
              reading(1, "", {3: SECOND, 4: 3 * SECOND, 5: 0}), reading(3, "", {7: 2**20, 9: 0}),
              reading(4, "sda", {10: 100, 11: 102400, 12: 25 * MS}))
    tick(time)
frame(8, 1, series, 0, 6 * SECOND, 500 * MS, 1024, "key", "", "", 1)
node.end()
end()
END

case_of metrics
port=$(free_port)
mkfifo input
background log sbk-perl -interval 1 -context "$port" input
exec 3>input
cat run.sbk >&3
scraped() {
    curl -s "http://127.0.0.1:$port/metrics" >metrics &&
        grep -Fx 'sbk_device_reads_total{host="a\"<b>",device="sda"} 1000' metrics
}
wait_until scraped
exec 3>&-
expect_text metrics '^sbk_host_late_seconds_total\{host=".*"\} 0.5$'
expect_text metrics '^# TYPE sbk_device_read_seconds_total counter$'
expect_no_text metrics throttled

case_of 'the page'
sbk-perl -interval 1 -html run.html run.sbk >out
PYTHONPATH=$SBK_SRCDIR/tests/web python3 -B - <<'END'
from browser import Browser, expect

with Browser() as page:
    page.open("run.html")
    titles = page.texts(".plot:not([hidden]) h2")
    after = titles[titles.index("Latency heat map of read") + 1:]
    expect(after[:4], ["Client host", "Device under the target", "Network", "Latency by percentile"])
    hint = " ".join(page.hover("Client host", 0.55, 0.5))
    assert "stood still" in hint and "50%" in hint and "25%" in hint, hint
    slowest = page.table("Slowest operations")[0]
    expect((slowest["UTC"], slowest["Held by"]), ("08:00:06.000", "client"))
    device = page.table("What the device saw")[0]
    expect((device["Asked"], device["Seen"], device["Mean in the device"]),
           ("1,000", "1,000", "250 µs"))
END
