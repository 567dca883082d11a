#!/bin/sh
# Off loopback, the console asks for its token. A network of the test's own keeps it private.
# shellcheck source=tests/web/lib.sh
. "$SBK_SRCDIR/tests/web/lib.sh"
need curl ip unshare
need_feature JANSSON
need_feature MICROHTTPD

if [ "${1:-}" != inside ]; then
    unshare -rn true || skip 'cannot make a network namespace'
    unshare -rn sh "$SBK_SRCDIR/tests/web/token.sh" inside
    exit
fi
ip link set lo up
ip address add 192.0.2.7/32 dev lo
site=http://192.0.2.7:9720

case_of 'the defaults are loopback'
for logger in WebLogger:9720 PrometheusLogger:9718/metrics SbmPrometheusLogger:9719/metrics; do
    name=${logger%:*}
    case $name in
    Web*) hold "$name" 2 1 north -out "$name" -webtimeoutminutes 0.001 ;;
    *) hold "$name" 2 1 north -out "$name" ;;
    esac
    wait_until get "http://127.0.0.1:${logger#*:}"
    expect_equal "$(status_of "http://192.0.2.7:${logger#*:}")" 000 "$name"
    release "$name"
    wait "$pid"
done
wait_until test ! -S "$TMPDIR/sbk-web-0/9720"

# token_of NAME: starts a run that keeps the console, and waits for its URL.
token_of() {
    hold "$1" 2 1 north -out WebLogger -webaddress "$2" -webtimeoutminutes 0.001
    wait_until grep 'live results' "$1.log"
    token=$(sed -n 's/.*:9720\/?token=\([0-9a-f]\{32\}\)&run=.*/\1/p' "$1.log")
    [ -n "$token" ] || fail "no token in $(cat "$1.log")"
}

for address in 192.0.2.7 0.0.0.0; do
    case_of "a token guards $address"
    previous=${token:-00000000000000000000000000000000}
    token_of "at-$address" "$address"
    for path in '' runs records; do
        for guess in '' "${token%?}" "${token}0" "$previous"; do
            expect_equal "$(status_of -H 'Host: localhost' "$site/$path?token=$guess")" 403
        done
    done
    expect_equal "$(status_of "$site/?token=$token")" 200
    get "$site/runs?token=$token" >runs.json
    expect_text runs.json 'SBK Story'
    release "at-$address"
    wait "$pid"
    wait_until test ! -S "$TMPDIR/sbk-web-0/9720"
done
