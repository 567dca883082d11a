#!/bin/sh
# Runs the recipes of sbk(7) and the commands of the README, shortened and with easier goals.
# shellcheck source=tests/gem/common.sh
. "$SBK_SRCDIR/tests/gem/common.sh"
# shellcheck source=tests/servers/minio.sh
. "$SBK_SRCDIR/tests/servers/minio.sh"
need_driver s3
need fio
# shellcheck disable=SC2119 # plain HTTP
start_minio

export AWS_ENDPOINT_URL="$s3_url" AWS_ACCESS_KEY_ID="$SBK_S3_ACCESS_KEY" \
    AWS_SECRET_ACCESS_KEY="$SBK_S3_SECRET_KEY" DISK="$PWD/disk" NODES='client[1-2]'
unset SBK_S3_ACCESS_KEY SBK_S3_SECRET_KEY

# shellcheck disable=SC2016 # the recipes' own variables
shorten() {
    sed -E 's/-seconds [0-9]+/-seconds 0.3/; s/1000000/100/; s/p99<[0-9]+ms/p50<1s/
        s/-class file/& -filesize 16M/; s/-find-rate/-max-rate 500 &/
        s|-nodes "\$NODES"|& -rsh ./local-rsh|; s/^sbk-compare.*/& || [ $? -ge 3 ]/'
}

case_of 'sbk(7)'
sed -n '/^\.EX/,/^\.EE/{/^\./d; s/\\-/-/g; s/\\e/\\/g; p;}' "$SBK_SRCDIR/man/sbk.7in" |
    shorten >recipes
expect_exit 0 sh -ex recipes
expect_text out '^put: 100 records'
expect_text out 'max writers'
expect_text disk.html '<html'

case_of 'the README'
# shellcheck disable=SC2016 # Markdown's fences
sed -n '/^## Use/,/^## Speed/{/^```sh/,/^```$/{/^```/d; p;};}' "$SBK_SRCDIR/README.md" |
    shorten >commands
expect_exit 0 sh -ex commands
expect_text out ',Total,.*,File,Writing,'
