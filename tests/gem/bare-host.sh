# shellcheck shell=sh
# shellcheck source=tests/gem/isolated.sh
. "$SBK_SRCDIR/tests/gem/isolated.sh"
need busybox
need_driver s3
! ldd "$(command -v busybox)" >/dev/null 2>&1 || skip "busybox-static is not installed"
# shellcheck source=tests/servers/minio.sh
. "$SBK_SRCDIR/tests/servers/minio.sh"

# No C library, /proc, /tmp or certificates; and a name that the controller does not know.
root=/run/bare
mkdir -p $root/bin $root/dev $root/etc $root/home
cp "$(command -v busybox)" $root/bin
for tool in sh tar gzip; do ln -s busybox $root/bin/$tool; done
mknod -m 666 $root/dev/null c 1 3
chown 4321 $root/home
echo '127.0.0.1 localhost store.test' >$root/etc/hosts
start_sshd "ChrootDirectory $root" 'ForceCommand none'

bare_gem() {
    gem -nodes tester@127.0.0.1 -remote-dir /home/sbk "$@"
}

case_of "the bundle runs on a bare busybox root"
expect_run 0 bare_gem -class file -file /home/data -records 10 -direct false
expect_records 10
[ -s $root/home/data ] || fail "the load did not run in the bare root"

case_of "it looks up names there"
start_minio
expect_run 0 bare_gem -class s3 -url "http://store.test:${s3_url##*:}" -records 10
expect_records 10

case_of "HTTPS trusts what the controller trusts, and nothing else"
start_minio tls
url=https://localhost:${s3_url##*:}
expect_run 1 bare_gem -class s3 -url "$url" -records 10
expect_text err 'tester@127.0.0.1: .*certificate'
expect_run 0 bare_gem -class s3 -url "$url" -records 10 -cacert "$s3_cacert"
expect_records 10
export SSL_CERT_FILE="$s3_cacert"
expect_run 0 bare_gem -class s3 -url "$url" -records 10
expect_records 10
