# shellcheck source=tests/conformance/suite.sh
. "$SBK_SRCDIR/tests/conformance/suite.sh"
# shellcheck source=tests/s3/client.sh
. "$SBK_SRCDIR/tests/s3/client.sh"
# shellcheck source=tests/servers/minio.sh
. "$SBK_SRCDIR/tests/servers/minio.sh"
start_minio

write_op=put read_op=get foreign=avoided
server_pid=$s3_pid password=$SBK_S3_SECRET_KEY

# A bucket's name is too narrow for quotes, so that name becomes a folder.
bucket_of() {
    if [ "$1" = "$quoted_name" ]; then echo quotes; else echo "$1"; fi
}

on_target() {
    name=$1
    shift
    "$@" -class minio -url "$s3_url" -secret "$password" -bucket "$(bucket_of "$name")" \
        -prefix "$name" -dataset records
}

stored() {
    client keys "$(bucket_of "$1")" "$1/sbk-dataset.records/" | wc -l
}

plant() {
    client put "$1" precious "$1/sbk-dataset.records/notes"
}

planted() {
    client objects "$1" | jq -es 'any(.text == "precious")' >/dev/null
}

conform count verify access missing async mixed paced rerun cleanup foreign quotes password outage
