#!/bin/sh
# The limits of the S3 driver, against a server whose replies never end.
# shellcheck source=tests/limits/lib.sh
. "$SBK_SRCDIR/tests/limits/lib.sh"
need_driver minio
background scripted.log python3 "$SBK_SRCDIR/tests/s3/scripted.py" port requests
wait_until test -s port
set -- sbk-run -class minio -url "http://127.0.0.1:$(cat port)" -records 1
export SBK_S3_ACCESS_KEY=scripted-key SBK_S3_SECRET_KEY=scripted-secret

case_of 'tags, headers and parts'
accepted "$@" -bucket plain -tagging-enabled true -tagging-tags "$(list 10 t%d=v)" \
    -extra-headers "$(list 32 h%d=v)"
refused 2 'at most 10 tags' "$@" -bucket plain -tagging-enabled -tagging-tags "$(list 11 t%d=v)"
refused 2 'at most 32 headers' "$@" -bucket plain -extra-headers "$(list 33 h%d=v)"
refused 2 'raise -part-size' "$@" -bucket plain -part-size 5M -size 50001M

case_of 'replies'
refused 1 'longer than 32 MiB' "$@" -readers 1 -bucket endless
refused 1 'nested too deeply' "$@" -readers 1 -bucket deep
refused 1 'longer than 8 KiB' "$@" -readers 1 -bucket longtext
refused 1 'longer than 1 MiB' "$@" -readers 1 -bucket longtag

case_of 'a line of the object file'
tr '\0' x </dev/zero |
    refused 2 'longer than 1024 bytes' "$@" -readers 1 -bucket plain -object-file /dev/stdin
