#!/bin/sh
# sbk-web and -out WebLogger, as an HTTP client sees them.
# shellcheck source=tests/web/lib.sh
. "$SBK_SRCDIR/tests/web/lib.sh"
need curl python3
need_json
need_feature MICROHTTPD

port=$(free_port)
site=http://127.0.0.1:$port

# has_state NAME STATE
has_state() {
    get "$site/runs" | jq -en --arg name "$1" --arg state "$2" \
        'input | any(.name == $name and .state == $state)' >/dev/null
}

# records NAME [FROM]
records() {
    id=$(get "$site/runs" | jq -r --arg name "$1" 'first(.[] | select(.name == $name)).id')
    get "$site/records?run=$id&from=${2:-0}"
}

is_gone() {
    [ ! -S "$TMPDIR/sbk-web-$(id -u)/$port" ] && [ "$(status_of "$site/")" = 000 ]
}

# publish OPTION...
publish() {
    sbk-perl -interval 1 -out WebLogger -webport "$port" "$@"
}

case_of 'a console started on demand keeps none of the pipes of the run that started it'
sbk -class perlbench -seconds 0.2 -out WebLogger -webport "$port" -webtimeoutminutes 0.1 2>&1 |
    cat >out
wait_until has_state 'SBK PerlBench' completed
port=$(free_port)
site=http://127.0.0.1:$port

case_of 'runs that start together share one console, which leaves when they have'
pids=
for name in a b c d; do
    hold "$name" 3 1 north -out GemWebLogger -webport "$port" -webtimeoutminutes 0.03 \
        -boardname "$name"
    pids="$pids $pid"
done
for name in a b c d; do
    wait_until has_state "$name" active
    wait_until grep -E "live results at $site/\?run=[0-9a-f]{32}\$" "$name.log"
done
sleep 3
has_state a active || fail 'the console did not wait for quiet runs'
for name in a b c d; do release "$name"; done
for each in $pids; do wait "$each"; done
wait_until test ! -S "$TMPDIR/sbk-web-$(id -u)/$port"
wait_until is_gone

background console.log sbk-web -webport "$port" -webtimeoutminutes 0
console=$pid
wait_until get "$site/"
expect_equal "$(cat console.log)" "$site/"

case_of 'a frozen run is abandoned (checked further down)'
hold frozen 3 1 north -out WebLogger -webport "$port" -boardname frozen
frozen=$pid
wait_until has_state frozen active
kill -STOP "$frozen"

case_of 'the console holds the figures of the report'
story 20 | publish -json -boardname "$awkward" >report.json
wait_until has_state "$awkward" completed
records "$awkward" >held.json
expect_json held.json 'map(select(.type == "window") | .rows[0][1]) == [range(20) | 8]'
expect_json held.json 'total("put") | .records == 160 and .latency_ns.max == 900000000'
expect_json report.json 'total("put").records == 160'
records "$awkward" 20 >later.json
expect_json later.json 'map(select(.type == "window").start) == [19]'
records "$awkward" "$(jq -s '.[0].next' held.json)" >none.json
expect_json none.json 'length == 1'

case_of 'history is bounded'
story 600 | publish -websnapshotminutes 0.5 -boardname short >out
wait_until has_state short completed
records short >held.json
expect_json held.json '.[1].type == "run" and map(select(.type == "window").start) == [range(569; 600)]'

case_of 'a killed run is abandoned, and a cut stream incomplete'
hold killed 3 1 north -out WebLogger -webport "$port" -boardname killed
wait_until has_state killed active
kill -KILL "$pid"
wait_until has_state killed abandoned
story 20 >whole.sbk
head -c 3000 whole.sbk >cut.sbk
expect_exit 1 publish -boardname cut cut.sbk
wait_until has_state cut incomplete

case_of 'only loopback names, and only reading'
for host in localhost "LOCALHOST:1" "[::1]:$port"; do
    expect_equal "$(status_of -H "Host: $host" "$site/runs")" 200 "$host"
done
for host in '' "example.test:$port" localhost.example.test 127.0.0.1.example.test; do
    expect_equal "$(status_of -H "Host: $host" "$site/runs")" 403 "$host"
done
expect_equal "$(status_of -d '{}' "$site/runs")" 405
expect_equal "$(status_of "$site/records?run=none")" 404
expect_equal "$(status_of "$site/elsewhere")" 404
expect_equal "$(find "$TMPDIR/sbk-web-$(id -u)" \( -perm -040 -o -perm -004 \) | wc -l)" 0

case_of 'a browser is opened only if asked for, on a desktop'
mkdir desktop
cat >desktop/xdg-open <<END
#!/bin/sh
echo "\$1" >>"$scratch/opened"
END
chmod +x desktop/xdg-open
PATH=$scratch/desktop:$PATH
set -- sbk-perl -out WebLogger -webport "$(free_port)" -webtimeoutminutes 0.05 whole.sbk
expect_exit 0 "$@"
expect_exit 0 env DISPLAY=:99 "$@" -webopen false
expect_exit 0 env DISPLAY=:99 "$@"
wait_until test -s opened
expect_equal "$(cat opened)" "$(sed -n 's/.*live results at //p' err)"

case_of 'a stalled browser holds up neither a run nor other browsers'
stall "$port" /
story 2000 | publish -boardname beside >out
wait_until has_state beside completed

wait_until has_state frozen abandoned
kill -CONT "$frozen"
wait_until has_state frozen active

case_of 'only the latest runs that ended are kept'
for _ in $(seq 60); do cat whole.sbk; done | publish -boardname many >out 2>err
are_pruned() {
    get "$site/runs" | jq -en 'input | map(.name) == [range(50) | "many"] + ["frozen"]'
}
wait_until are_pruned

case_of 'a run outlives a console that is stuck or gone'
mkfifo late.stream
background late.log sbk-perl -json -interval 1 -out WebLogger -webport "$port" -boardname late \
    late.stream
exec 3>late.stream
cat whole.sbk >&3
wait_until has_state late completed
kill -STOP "$console"
story 3000 >&3
exec 3>&-
wait "$pid"
expect_text late.log '"type":"total","op":"put".*"records":24000,'
expect_text late.log 'console did not keep up'
kill -TERM "$console"
kill -CONT "$console"
wait "$console"
is_gone
wait_until grep 'console has gone' frozen.log
release frozen
wait "$frozen"

case_of 'what is wrong is named'
hold squatter 1 1 north -context "$port"
wait_until get "$site/metrics"
expect_exit 1 publish whole.sbk
expect_text err "port $port: Address (already )?in use.*-webport"
expect_exit 2 sbk-perl -webport "$port" whole.sbk
expect_text err 'needs -out WebLogger'
expect_exit 2 sbk-web -webport 70000
chmod 755 "$TMPDIR/sbk-web-$(id -u)"
expect_exit 1 publish whole.sbk
expect_text err 'only you can use'
