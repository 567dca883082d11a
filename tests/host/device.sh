#!/bin/sh
# What a device saw, and stalls of a file system and of a device. All are the test's own. Needs root.
# shellcheck source=tests/host/lib.sh
. "$SBK_SRCDIR/tests/host/lib.sh"
need_linux
need losetup mkfs.ext4 mount fsfreeze

dd if=/dev/null of=backing bs=1048576 seek=64 2>/dev/null
lower=$(losetup --find --show backing 2>/dev/null) || skip 'cannot set up a loop device'
at_exit "losetup -d $lower"
mkfs.ext4 -qF -E lazy_itable_init=0,lazy_journal_init=0 "$lower"
mounted="$PWD/a mount"
mkdir "$mounted"
mount "$lower" "$mounted" || skip 'cannot mount a file system'
at_exit "umount -l '$mounted'"

# The run cannot be ended while it is frozen, so the thaw is registered after it.
freeze_for_a_second() {
    at_exit "fsfreeze -u '$mounted' 2>/dev/null"
    fsfreeze -f "$mounted"
    sleep 1
    fsfreeze -u "$mounted"
}

case_of 'the facts name the device and the file system'
(cd "$mounted" && sbk -class file -records 16 -json) >out
expect_json out ".[0].facts | .device == \"${lower#/dev/}\" and .[\"file-system\"] == \"ext4\" and
    (.scheduler | test(\"^[a-z-]+$\"))"

case_of 'the device sees direct reads, and not those of the warm-up or the fill'
sbk -class file -file "$mounted/data" -size 1M -records 4 >out
sbk -class file -file "$mounted/data" -readers 1 -records 1000 -json >out
expect_json out '(finding("device-bypassed") | not) and (ending.devices[0].reads |
    .asked.operations == 1000 and (.seen.operations | within(1000; 1020)) and
    (.seen.bytes | within(4096000; 4200000)) and .seen.mean_ns <= .asked.mean_ns + 2000)'
sbk -class file -file "$mounted/data" -readers 1 -warmup 1 -seconds 1 -rate 200 -json >out
expect_json out 'ending.devices[0].reads | .seen.operations / .asked.operations | within(0.5; 1.5)'

case_of 'jobs that share the device count it once, and one without a device is left out'
sbk -json -readers 1 -records 500 -job a -class file -file "$mounted/data" \
    -job b -class file -file "$mounted/data" -job c -class null -delay-us 100 >out
expect_host out '(host_totals | length == 1 and (.[0].devices | length == 1)) and
    (ending.devices | length == 1 and .[0].jobs == "a, b" and
        (.[0].reads | .asked.operations == 1000 and (.seen.operations | within(990; 1050))))'

case_of 'reads that never reach it are a finding'
cat "$mounted/data" >/dev/null
sbk -class file -file "$mounted/data" -readers 1 -records 1000 -direct false >out
expect_text out "device-bypassed: SBK read 3.91 MiB and ${lower#/dev/} supplied only"
expect_text out 'reads +1000 +3.91 MiB .* asked by SBK'

case_of 'even if another job keeps the device busy, and never for direct reads by any engine'
cp "$mounted/data" "$mounted/copy"
sbk -class file -readers 1 -seconds 0.5 -json -job direct -file "$mounted/data" -size 1M \
    -job cached -file "$mounted/copy" -direct false -rate 200 >out
expect_json out 'finding("device-bypassed")'
for engine in aio auto; do
    sbk -class file -file "$mounted/data" -readers 2 -records 500 -engine $engine -async-depth 4 \
        -json >out
    expect_json out 'finding("device-bypassed") | not'
done

case_of 'a frozen file system is the kernel'
start_run -class file -file "$mounted/data" -filesize 4M
freeze_for_a_second
finish_run
expect_json out '(finding("client-stall") | not) and
    (ending.slowest[0] | .latency_ns > 8e8 and .held_by == "kernel")'

case_of 'a device whose storage is frozen is the device'
dd if=/dev/zero of="$mounted/backing" bs=1048576 count=8 2>/dev/null
upper=$(losetup --find --show "$mounted/backing")
at_exit "losetup -d $upper"
start_run -class file -file "$upper" -overwrite true
freeze_for_a_second
finish_run
expect_json out "(finding(\"client-stall\") | not) and
    (.[0].facts | .device == \"${upper#/dev/}\" and (has(\"file-system\") | not)) and
    (ending.slowest[0] | .latency_ns > 8e8 and .held_by == \"device\")"
