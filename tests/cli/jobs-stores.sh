# shellcheck shell=sh disable=SC2154 # starting a server sets $port
# Jobs of one run share the claim on a store's unnamed keys, and keep their new keys apart.
# shellcheck source=tests/cli/lib.sh
. "$SBK_SRCDIR/tests/cli/lib.sh"
need_json
for server in redis postgresql mongodb; do
    need_driver $server
    # shellcheck source=/dev/null
    . "$SBK_SRCDIR/tests/servers/$server.sh"
done
password=jobs-test-secret

# share COUNTER OPTION...: the command COUNTER prints how many keys there are.
share() {
    counter=$1
    shift
    case_of "$2"
    expect_exit 0 sbk "$@" -json -records 10 -cleanup true -job a -job b -writers 2
    expect_equal "$($counter)" 0 'what the clean-up left'
    expect_exit 0 sbk "$@" -json -job a -records 10 -job b -records 20
    [ "$($counter)" -ge 30 ] || fail 'the jobs wrote the same keys'
    expect_exit 0 sbk "$@" -json -dataset job.b -readers 1 -once true -verify true
    expect_json out 'total("read").records == 20'

    background log sbk "$@" -json -interval 0.1 -keys 10 -rate 100 -job a -seconds 0 \
        -job b -until a -job c -until a -readers 1 -verify true
    wait_until grep -Eq '"type":"(window|end)"' log
    expect_no_text log '"type":"end"'
    expect_exit 1 sbk "$@" -records 1 -job a
    expect_text err 'another run'
    kill -TERM "$pid"
    expect_end 0
    expect_exit 0 sbk "$@" -records 1
}

count_redis() { redis_cli dbsize; }
count_postgresql() { sql 'SELECT count(*) FROM jobs' 2>/dev/null || echo 0; }
count_mongodb() { mongo jobs 'collection.count_documents({})'; }

start_redis
share count_redis -class redis -mode kv -uri "127.0.0.1:$port" -password "$password"
start_postgresql -c fsync=off
share count_postgresql -class postgresql -url "postgresql://127.0.0.1:$port/postgres" -user sbk \
    -password "$password" -table jobs
start_mongodb
share count_mongodb -class mongodb -url "mongodb://127.0.0.1:$port" -user sbk \
    -password "$password" -collection jobs
