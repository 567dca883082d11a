# shellcheck shell=sh
# Runs the sourcing test again in mount and network namespaces of its own, with one more user:
# tester, whose password is $password.
if [ -z "${SBK_TEST_ISOLATED:-}" ]; then
    if [ "$(id -u)" != 0 ] || ! unshare --mount --net true; then
        echo 'SKIP: needs root, and the right to make namespaces' >&2
        exit 77
    fi
    SBK_TEST_ISOLATED=yes exec unshare --mount --net sh "$0"
fi

# shellcheck source=tests/gem/common.sh
. "$SBK_SRCDIR/tests/gem/common.sh"
need ip openssl
ip link set lo up
mount -t tmpfs -o mode=755 none /run

# shellcheck disable=SC2016 # the dollar sign is part of it
password='pa$$ "word" 7'
grep -E '^(root|sshd|nobody):' /etc/passwd >passwd
echo 'tester:x:4321:4321::/:/bin/sh' >>passwd
printf 'root:*:::::::\ntester:%s:::::::\n' "$(openssl passwd -6 "$password")" >shadow
mount --bind passwd /etc/passwd
mount --bind shadow /etc/shadow
chmod 755 "$scratch" "$ssh_dir"
chmod 1777 hosts
