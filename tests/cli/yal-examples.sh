# shellcheck shell=sh
# The examples in contrib run, scaled down from the command line.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"
need_json
examples=$SBK_SRCDIR/contrib/examples

expect_exit 0 sbk-yal -f "$examples/random-read.yml" -filesize 4M -seconds 0.3 -json
expect_json out 'total("read") | .records > 0 and (.latency_ns | has("p99.9") and (has("p75") | not))'

sed 's/seconds: 10$/seconds: 0.5/' "$examples/fill-then-read.yml" >phases.yml
expect_exit 0 env TARGET=sbk.dat sbk-yal -f phases.yml -filesize 4M -jsonfile phases.json
expect_json phases.json 'map(select(.type == "total")) |
    map(.op) == ["write", "read", "write", "read"] and (.[:2] | all(.bytes == 4194304))'

# So short a run has too few samples for p99.
expect_exit 3 sbk-yal -f "$examples/release-gate.yml" -filesize 4M -warmup 0.1 -seconds 0.2 -json
expect_json out '[ending.verdicts[].goal] | unique == ["errors=0", "sync.p99<50ms", "write.p99<50ms"]'

need_driver s3
need_feature OPENSSL
# shellcheck source=tests/servers/minio.sh
. "$SBK_SRCDIR/tests/servers/minio.sh"
start_minio
make_local_rsh
sed 's/seconds: 60$/seconds: 1/; s/10000$/20/' "$examples/s3-cluster.yml" >cluster.yml
S3_URL=$s3_url S3_KEY=$SBK_S3_ACCESS_KEY S3_SECRET=$SBK_S3_SECRET_KEY
export S3_URL S3_KEY S3_SECRET
unset SBK_S3_ACCESS_KEY SBK_S3_SECRET_KEY
expect_exit 0 sbk-gem-yal -f cluster.yml -rsh ./here -remote-path "$PWD/prefix" -size 4k -json
expect_json out 'total("put").records == 20 and total("get").records > 0 and ending.nodes == 4'
expect_no_text out "$S3_SECRET"
