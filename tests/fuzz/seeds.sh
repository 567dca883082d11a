# shellcheck shell=sh disable=SC2154 # background sets pid
# The fuzzers' first inputs, made by the programs themselves. Each seed_NAME fills the folder NAME.

small_run() {
    sbk-run -class null -delay-us 1 -records 12 "$@"
}

# record FILE OPTION ADDRESS: relays a port, which it sets, and keeps one direction's bytes.
record() {
    rm -f relay.log
    background relay.log socat -d -d "$2" "$1" TCP-LISTEN:0,bind=127.0.0.1,fork,nodelay "$3"
    wait_until grep -q 'listening on' relay.log
    port=$(sed -n 's/.*listening on.*://p' relay.log | head -n 1)
}

# scripted: a stream from the Python on stdin, for what no run gives on demand.
scripted() {
    { echo 'from stream import *; begin()' && cat; } |
        PYTHONPATH=$SBK_SRCDIR/tests/report python3 -B -
}

seed_streams() {
    small_run -slowest 2 >streams/plain
    small_run -rate 2000 -writers 2 -size-distribution uniform:1:9 -node-name b >streams/paced
    sbk-aggregate streams/plain streams/paced >streams/merged
    sbk-aggregate -reduce true streams/paced >streams/reduced
    cp "$SBK_SRCDIR"/tests/format-1/*.sbk streams
    # What a node sends to a parent that starts it.
    echo 'frame(36, 0, 1, 0); frame(34, 0, 0); frame(34, 0, 1); frame(35, 0, 0, 0, 0)' |
        scripted >orders
    { cat orders && sleep 0.5; } | small_run -control-fd 3 3<&0 >streams/conducted ||
        [ -s streams/conducted ]
    echo 'n = Node(); n.add(n.series(), [1, 2**62]); tick(2**62); n.end(); end()' |
        scripted >streams/end-of-time
    gzip -c streams/plain >streams/gzipped
}

seed_descriptions() {
    printf 'SBK data set, format 1\ngaps=false\nitems=120\n-size=256k\n' >descriptions/one
}

seed_hellos() {
    small_run >bare.sbk
    record hellos/client -r 'EXEC:sleep 0.3'
    sbk-aggregate -connect "127.0.0.1:$port" -connect-seconds 0.2 bare.sbk 2>/dev/null || :
    end_child "$pid"
    expect_text hellos/client nodes
}

# Every option, and the command lines of the manual.
seed_commands_typed() {
    sbk -class minio -help=names | cut -f 1 | sed 's/$/\n1/' | split -l 8 - commands_typed/names-
    sed -n 's/\\-/-/g; s/\\$//; s/^[ $]*\(sb[km][-a-z]* \)\{0,1\}\(-[a-z]\)/\2/p' \
        "$SBK_SRCDIR"/man/*in | sed "s/ *[|>#].*//; s/[\"']//g; s/-class [a-z0-9]*//" |
        awk -v OFS='\n' '{ file = "commands_typed/manual-" NR; $1 = $1; print >file; close(file) }'
}

seed_tables() {
    small_run -rate 2000 | sbk-dump >tables/paced
    sbk-dump "$SBK_SRCDIR/tests/format-1/records.sbk" | sed -n '1,12p' >tables/saved
    sed 's/[^\t]*/"&"/g; s/\t/,/g; s/$/\r/' tables/paced >tables/spreadsheet
    awk '{ printf "%d, %d, %d, 4096, 0, 0\n", NR, NR * 999, NR % 3 }' tables/paced >tables/fio
    gzip -c tables/paced >tables/gzipped
}

seed_object_files() {
    printf 'key,size,version\nphotos/a.jpg,1000\nb,0,v1\n' >object_files/plain
    printf '\357\273\277# keys\r\n"a,""b""" , 12,,\r\ngr\303\274n,7\r\n' >object_files/spreadsheet
}

# Each is what the scripted server said to one run, after a byte for the number of its command.
seed_replies() {
    background scripted.log python3 "$SBK_SRCDIR/tests/s3/scripted.py" port requests
    wait_until test -s port
    login='-key scripted-key -secret scripted-secret'
    sed "s/^/-class minio $login -records 2 /" >commands <<'END'
-bucket plain -size 100 -checksum crc32 -warmup-requests 1 -cleanup
-bucket plain -size 11M -part-size 5M -mpu-concurrent-parts 1
-bucket lostcreate-1 -size 6M -part-size 5M -retry-max-attempts 2
-bucket slowdown-1 -size 100 -retry-max-attempts 2
-bucket denied -size 100
-bucket moved -size 100
-bucket plain -size 100 -recreate -versioning-enabled
-bucket hidden-1 -write-operation copy -retry-max-attempts 2
-bucket plain -write-operation delete -overwrite
-bucket plain -write-operation bucket-create -bucket-prefix made
-bucket emptypage -readers 1 -verify-read-size
-bucket plain -readers 1 -read-operation range-get -range-offset 10 -range-length 20
-bucket plain -readers 1 -read-operation stat -list-api-version 1
-bucket emptypage -readers 1 -read-operation list
-bucket plain -readers 1 -read-operation bucket-list
-bucket plain -readers 1 -read-operation tag-get
-bucket plain -dataset set -keys 2 -readers 1
END
    : >said
    record said -R "TCP:127.0.0.1:$(cat port),nodelay"
    number=0
    while read -r command; do
        before=$(wc -c <said)
        # shellcheck disable=SC2086 # a list of words
        sbk-run -url "http://127.0.0.1:$port" $command >/dev/null 2>err ||
            [ $? = 1 ] || fail "$command: $(cat err)"
        { printf '%b' "\\0$(printf %o $number)" && tail -c +$((before + 1)) said; } >replies/$number
        expect_text replies/$number 'HTTP/1.1 '
        number=$((number + 1))
    done <commands
}

seed_manifests() {
    mkdir -p bundle/bin
    for name in sbk-run sbk-gem; do
        echo "$name" >bundle/bin/$name
        chmod +x bundle/bin/$name
    done
    (cd bundle && sha256sum bin/*) >manifests/whole
    (cd bundle && sha256sum ../bundle/bin/*) >manifests/outside
}
