#!/bin/sh
# The live page follows runs as they go.
# shellcheck source=tests/web/lib.sh
. "$SBK_SRCDIR/tests/web/lib.sh"
need chromium curl python3
need_feature JANSSON
need_feature MICROHTTPD

port=$(free_port)
background console.log sbk-web -webport "$port" -webtimeoutminutes 0
wait_until get "http://127.0.0.1:$port/"
python3 "$SBK_SRCDIR/tests/web/live.py" "$port" "$pid"
