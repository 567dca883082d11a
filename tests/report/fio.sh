#!/bin/sh
# fio's own logs give fio's own figures.
# shellcheck source=tests/report/lib.sh
. "$SBK_SRCDIR/tests/report/lib.sh"

need fio

fio --name=job --filename=data --size=2m --rw=randrw --bs=4k --numjobs=2 --group_reporting \
    --write_lat_log=run --log_offset=1 --output-format=json --output=fio.json
sbk-dump -r -from fio run_lat.1.log run_lat.2.log >run.sbk
for op in read write; do
    # shellcheck disable=SC2016 # jq's variable
    report "$(jq -c ".jobs[0].$op" fio.json)"' as $fio | total("'$op'") |
        .records == $fio.total_ios and .bytes == $fio.io_bytes and
        .latency_ns.min == $fio.lat_ns.min and .latency_ns.max == $fio.lat_ns.max and
        (.latency_ns.mean / $fio.lat_ns.mean | within(0.9999; 1.0001))' run.sbk
done

case_of "logs that would give wrong figures are refused"
expect_exit 2 sbk-dump -r -from fio run_lat.1.log run_clat.1.log
expect_text err 'same operations'
fio --name=job --ioengine=null --size=1g --runtime=300ms --time_based --log_avg_msec=20 \
    --write_lat_log=mean --write_bw_log=mean --output=fio.txt
expect_exit 2 sbk-dump -r -from fio mean_bw.1.log
expect_exit 1 sbk-dump -r -from fio mean_lat.1.log
expect_text err log_avg_msec
