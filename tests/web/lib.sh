# shellcheck shell=sh
# Shared by the tests of the page and the published outputs.
# shellcheck source=tests/lib.sh
. "$SBK_SRCDIR/tests/lib.sh"

unset DISPLAY WAYLAND_DISPLAY
TMPDIR=$scratch PYTHONDONTWRITEBYTECODE=1
export TMPDIR PYTHONDONTWRITEBYTECODE

# Text that would do harm in a page, a label or a log if it were not kept as text.
# shellcheck disable=SC2034 # the tests use it
awkward='</script><img src=x onerror="document.title=1"> a,b \ %s é <!--'

# story SECONDS [NODES [TEXT]]: the stream that tests/web/story.c describes.
story() {
    "$SBK_BUILDDIR/tests/web/story.helper" "$1" "${2:-1}" "${3:-north}" </dev/null
}

# two_jobs: the stream of db, a paced mix of 70 reads and 30 writes, and of backup, which has
# another driver and writes 40 records.
two_jobs() {
    sbk-run -job db -class null -delay-us 100 -writers 2 -mix read=7,write=3 -rate 200 \
        -records 100 -size 1k >db.sbk
    sbk-run -job backup -class file -file backup.dat -writers 1 -records 40 -size 4k >backup.sbk
    sbk-aggregate db.sbk backup.sbk
}

# hold NAME SECONDS NODES TEXT OPTION...: reports a story whose End waits for "release NAME".
# Sets $pid to that of sbk-perl, which writes NAME.log.
hold() {
    mkfifo "$1.stream"
    until [ -e "$1.released" ] || [ ! -d "$scratch" ]; do sleep 0.1; done |
        "$SBK_BUILDDIR/tests/web/story.helper" "$2" "$3" "$4" >"$1.stream" &
    held=$1
    shift 4
    background "$held.log" sbk-perl -interval 1 "$@" "$held.stream"
}

release() {
    : >"$1.released"
}

get() {
    curl -gfsS --max-time 30 "$@"
}

# status_of CURL_ARGUMENT...: the HTTP status.
status_of() {
    curl -gs --max-time 30 -o /dev/null -w '%{http_code}' "$@" || :
}

# stall PORT PATH: a client that asks again and again, and never reads an answer.
stall() {
    background stall.log python3 -uc 'import socket, sys, time
client = socket.socket()
client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
client.connect(("127.0.0.1", int(sys.argv[1])))
client.sendall(f"GET {sys.argv[2]} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode() * 300)
print("asked")
time.sleep(300)' "$1" "$2"
    wait_until grep asked stall.log
}
