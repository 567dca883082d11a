# shellcheck shell=sh
# Shared by the tests of sbk-gem.
# shellcheck source=tests/lib.sh
. "$SBK_SRCDIR/tests/lib.sh"
need_feature SSH2
need_feature OPENSSL
need_json
need sshd ssh ssh-keygen python3 pgrep
case $(getent passwd "$(id -u)") in
'' | */nologin | */false) skip "this user cannot log in" ;;
esac
# shellcheck source=tests/servers/sshd.sh
. "$SBK_SRCDIR/tests/servers/sshd.sh"

# The heartbeat is generous, so that a busy machine loses no node.
gem() {
    sbk-gem -gemport "$ssh_port" -identity "$ssh_dir/user" -heartbeat-seconds 30 "$@"
}

# expect_run STATUS COMMAND...: runs a filter. Its JSON report is left in the file report.
expect_run() {
    expect_exit "$@"
    mv out stream
    # sshd says this for a build user without a home.
    sed -i '/Could not chdir to home/d' err
    sbk-perl -json true -by node <stream >report 2>report.err || :
}

# expect_records N: in all, over the nodes and operations of that report.
expect_records() {
    expect_json report "ending.complete and
        (map(select(.type == \"total\" and .node != null).records) | add) == $1"
}

# node_pid ADDRESS: the sbk-run of that host's last login.
node_pid() {
    pgrep -P "$(cat "hosts/$1/shell.pid")" -f bin/sbk-run
}

is_gone() {
    ! ps -o stat= -p "$1" | grep -qv Z
}

has_window() {
    sbk-perl -json true -interval 1 <"$1" | grep -q '"type": *"window"'
}

# start_load OPTION...: an endless run in the background, into the files load and load.err.
# Sets $load_pid once results are flowing.
start_load() {
    rm -f load
    sbk-gem -gemport "$ssh_port" -identity "$ssh_dir/user" -class null -delay-us 2000 -seconds 0 \
        "$@" >load 2>load.err &
    load_pid=$!
    at_exit "end_child $load_pid"
    wait_until has_window load
}

# expect_load_exit STATUS: and leaves its report in the file report.
expect_load_exit() {
    wait_until is_gone "$load_pid"
    status=0
    wait "$load_pid" || status=$?
    expect_equal "$status" "$1" "the exit status, after '$(cat load.err)',"
    sbk-perl -json true -by node <load >report 2>report.err || :
}

# A command for -rsh that runs its command on this machine, in hosts/HOST.
cat >local-rsh <<END
#!/bin/sh
mkdir -p "$PWD/hosts/\$1" && cd "$PWD/hosts/\$1" || exit
echo \$\$ >shell.pid
[ ! -e profile ] || . ./profile
exec "\$2"
END
chmod +x local-rsh

local_gem() {
    sbk-gem -rsh "$scratch/local-rsh" -heartbeat-seconds 30 "$@"
}
