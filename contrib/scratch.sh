# shellcheck shell=sh
# What tests and benchmarks share: a fixed environment, a fresh working directory under
# $scratch_parent that is removed at exit, and the care of the servers that they start.
set -eu
LC_ALL=C TZ=UTC AWS_EC2_METADATA_DISABLED=true
export LC_ALL TZ AWS_EC2_METADATA_DISABLED
unset http_proxy https_proxy all_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY
# contrib/setup keeps the programs that Debian lacks under SBK_TOOLS.
PATH=$PATH:/usr/sbin:/sbin${SBK_TOOLS:+:$SBK_TOOLS/bin}

scratch=$(mktemp -d "${scratch_parent:?}/sbk-scratch.XXXXXX")
exit_commands=: result=0
trap 'result=$?; set +e; eval "$exit_commands"; cd /; rm -rf "$scratch"; exit $result' EXIT
trap 'exit 143' TERM INT HUP
cd "$scratch"

# at_exit COMMAND: the last one registered runs first.
at_exit() {
    exit_commands="$1; $exit_commands"
}

fail() {
    printf 'FAIL: %s\n' "$*" >&2
    exit 1
}

skip() {
    printf 'SKIP: %s\n' "$*" >&2
    exit 77
}

need() {
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

# wait_until COMMAND...: gives it a minute to succeed.
wait_until() {
    deadline=$(($(date +%s) + 60))
    until "$@" >/dev/null 2>&1; do
        [ "$(date +%s)" -lt "$deadline" ] || fail "timed out waiting for: $*"
        sleep 0.05
    done
}

# background LOG COMMAND...: sets $pid. The process is killed at exit if it is still our child.
background() {
    log=$1
    shift
    "$@" >"$log" 2>&1 &
    pid=$!
    at_exit "end_child $pid"
}

end_child() {
    [ "$(ps -o ppid= -p "$1" | tr -d ' ')" = $$ ] || return 0
    kill -KILL "$1"
    wait "$1" 2>/dev/null || :
}

free_port() {
    python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0))
print(s.getsockname()[1])'
}
