#!/bin/sh
# -out PrometheusLogger, scraped by a real Prometheus.
# shellcheck source=tests/web/lib.sh
. "$SBK_SRCDIR/tests/web/lib.sh"
need curl jq prometheus python3
need_feature MICROHTTPD

single=$(free_port)
hold single 20 1 north -out prometheuslogger -context "$single" -wq -rq
first=$pid
wait_until get "http://127.0.0.1:$single/metrics"
cluster=$(free_port)
hold cluster 20 3 "$awkward" -out GemPrometheusLogger -context "127.0.0.1:$cluster/a/b" -by endpoint \
    -maxlatency 500ms
wait_until get "http://127.0.0.1:$cluster/a/b"
stall "$single" /metrics

server=127.0.0.1:$(free_port)
cat >prometheus.yml <<END
global: {scrape_interval: 1s}
scrape_configs:
  - {job_name: single, static_configs: [{targets: ["127.0.0.1:$single"]}]}
  - {job_name: cluster, metrics_path: /a/b, static_configs: [{targets: ["127.0.0.1:$cluster"]}]}
END
background prometheus.log prometheus --config.file=prometheus.yml --storage.tsdb.path=data \
    --web.listen-address="$server"

query() {
    get "http://$server/api/v1/query" --data-urlencode "query=$1" | jq '.data.result'
}

# is QUERY VALUE [TOLERANCE]: the query has one answer, which is this.
is() {
    query "$1" | jq -en --argjson value "$2" --argjson tolerance "${3:-1e-9}" \
        'input | length == 1 and (.[0].value[1] | tonumber - $value | fabs) <= $value * $tolerance' >/dev/null
}

expect() {
    is "$@" || fail "$1 is not $2: $(query "$1")"
}

wait_until is 'sum(SBK_Reading_Records_total)' 800

case_of "Java SBK's names and labels"
expect_equal "$(query 'SBK_Writing_Records_total{job="single"}' |
    jq -cS '.[].metric | del(.__name__, .job, .instance)')" \
    '{"action":"Writing","class":"Story","component":"sbk"}'
while read -r name value tolerance; do
    expect "SBK_$name{job=\"single\",action=\"Writing\"}" "$value" "$tolerance"
done <<END
Writing_Records_total 200
Writing_Bytes_total 819200
Writing_RecordsPerSec 10
Writing_MBPerSec 0.0390625
Writing_ns_AvgLatency 10560000
Writing_ns_MinLatency 1100000
Writing_ns_MaxLatency 44000000
Writing_ns_50 5500000 0.001
Writing_ns_99_9 44000000 0.001
Writing_Count_92_5 1
Writing_InvalidLatencyRecords_total 0
Writing_LowerDiscardedLatencyRecords_total 0
Writing_SLC_1 3
Writing_SLC_2 5
Writers 2
Max_Readers 3
Write_Request_Records_total 200
Write_Request_Bytes_MBPerSec 0.0390625
Read_Request_Bytes_total 819200
Read_Request_MBPerSec 0.0390625
Read_Request_RecordsPerSec 10
Write_Response_Pending_Bytes 4096
Read_Response_Pending_Records 0
Write_Read_Request_Pending_Records 0
Write_Timeout_Events_total 0
Read_Timeout_Events_PerSec 0
END
expect 'count({__name__=~"SBK_Reading_ns_[0-9_]+",job="single"})' 28
expect 'SBK_Connections{component="sbm",action="Reading"}' 3
expect 'absent(SBK_Connections{job="single"})' 1
expect 'SBK_Writing_HigherDiscardLatencyRecords_total{job="cluster"}' 1

case_of 'histograms add up across hosts'
expect 'sum(sbk_latency_seconds_count{op="put"})' 640
expect 'sum(sbk_latency_seconds_bucket{op="put",le="0.005"})' 320
expect 'sum(sbk_latency_seconds_bucket{op="put",le="0.7"})' 638
expect 'sum(sbk_latency_seconds_sum{op="copy"})' 5.28
expect 'histogram_quantile(0.5, sum by (le) (sbk_latency_seconds_bucket{op="put"}))' 0.005
expect 'sum(sbk_response_seconds_bucket{le="0.0015"})' 320
expect 'sum(sbk_ttfb_seconds_count)' 800
expect 'sum(sbk_errors_total)' 2
expect_equal "$(query 'sbk_errors_total{job="cluster",op="get"}' | jq -r '.[].metric.endpoint')" \
    "$awkward"

case_of 'a sliver of a last window is counted, and leaves the rates alone'
mkfifo sliver.stream
sliver=$(free_port)
background sliver.log sbk-perl -interval 1 -context "$sliver" sliver.stream
exec 3>sliver.stream
printf 'start_ns\tlatency_ns\tbytes\top\n0\t9\t1\twrite\n999999999\t9\t1\twrite\n' | sbk-dump -r >&3
has_counted() {
    get "http://127.0.0.1:$sliver/metrics" >metrics && grep '^SBK_Writing_Records_total.* 2$' metrics
}
wait_until has_counted
expect_text metrics '^SBK_Writing_RecordsPerSec.* 1$'
exec 3>&-

case_of 'jobs have a label, sums have names of their own, and the span is told at the end'
mkfifo jobs.stream
jobs=$(free_port)
background jobs.log sbk-perl -span 0: -context "$jobs" jobs.stream
exec 3>jobs.stream
two_jobs >&3
has_ended() {
    get "http://127.0.0.1:$jobs/metrics" >metrics && grep '^sbk_span_end.*span="chosen"' metrics
}
wait_until has_ended
expect_text metrics '^SBK_Writing_Records_total.*class="File",sbk_job="backup".* 40$'
expect_text metrics '^SBK_Writing_Records_total.*class="Null",sbk_job="db".* 30$'
expect_text metrics '^sbk_latency_seconds_count.*sbk_job="db",op="read"} 70$'
expect_text metrics '^sbk_overall_latency_seconds_count.*sbk_job="db",op="all"} 100$'
expect_no_text metrics '^sbk_latency.*op="all"'
exec 3>&-

case_of 'a regular scraper gets the last window'
mkfifo last.stream
last=$(free_port)
background last.log sbk-perl -context "$last" last.stream
exec 3>last.stream
wait_until get "http://127.0.0.1:$last/metrics"
sleep 4
get "http://127.0.0.1:$last/metrics"
story 2 >&3
exec 3>&-
wait_until grep 'waiting up to [0-9]* s for the last scrape' last.log
expect_text last.log '^Complete'
get "http://127.0.0.1:$last/metrics" >metrics
expect_text metrics '^SBK_Writing_Records_total.* 20$'
wait "$pid"

case_of 'other paths, a port in use, and bad contexts'
story 2 >short.sbk
expect_equal "$(status_of "http://127.0.0.1:$cluster/metrics")" 404
expect_exit 1 sbk-perl -context "$single" short.sbk
expect_text err "port $single: Address (already )?in use.*-context"
expect_exit 0 sbk-perl -out PrometheusLogger -context no short.sbk
for context in '' 0 65536 metrics /metrics :9718 ::1:9718 '[::1]' '[:9718' '9718/a b' 97x8; do
    expect_exit 2 sbk-perl -context "$context" short.sbk
    expect_text err '-context'
done

case_of 'the stalled scraper does not keep the run from ending'
release single
wait "$first"
