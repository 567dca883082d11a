# shellcheck shell=sh
# shellcheck source=tests/gem/common.sh
. "$SBK_SRCDIR/tests/gem/common.sh"
# libssh2 1.10 leaks a few bytes for each ECDSA key file that it reads.
export ASAN_OPTIONS="${ASAN_OPTIONS:-}:detect_leaks=0"
start_sshd
host=127.0.0.1
known=$HOME/.ssh/known_hosts
name="[$host]:$ssh_port"

log_in() {
    wanted=$1
    shift
    expect_run "$wanted" sbk-gem -class perlbench -records 10 -nodes "$host:$ssh_port" "$@"
    [ "$wanted" != 0 ] || expect_records 10
}

refused() {
    pattern=$1
    shift
    log_in 1 "$@"
    expect_text err "^sbk-gem: $host:$ssh_port: .*$pattern"
    expect_equal "$(wc -l <err)" 1 "the number of lines"
}

public() {
    cut -d ' ' -f 1,2 "$ssh_dir/$1.pub"
}

case_of "Ed25519 and ECDSA keys log in, and the new host key is recorded once"
make_user_key curve ecdsa
make_key stranger ed25519
log_in 0 -identity "$ssh_dir/user"
log_in 0 -identity "$ssh_dir/stranger" -identity "$ssh_dir/curve"
expect_equal "$(cat "$known")" "$name $(public host)"
ssh -F "$ssh_dir/ssh_config" -o UserKnownHostsFile="$known" -o StrictHostKeyChecking=yes $host true

case_of "a refusal says what was tried"
refused 'nothing of that kind'
refused 'refused: tried .*/stranger$' -identity "$ssh_dir/stranger"
make_user_key locked ed25519 'a passphrase'
refused 'passphrase must be in ssh-agent' -identity "$ssh_dir/locked"

case_of "an RSA key works, or the error points to -rsh, where it does"
make_user_key rsa rsa
if pkg-config --atleast-version 1.11 libssh2; then
    log_in 0 -identity "$ssh_dir/rsa"
else
    refused 'cannot use RSA keys.*-rsh ssh' -identity "$ssh_dir/rsa"
fi
sed "s|/user$|/rsa|" "$ssh_dir/ssh_config" >rsa_config
log_in 0 -rsh 'ssh -F rsa_config'

case_of "the agent, and the default key files"
background agent.log ssh-agent -D -a "$PWD/agent"
wait_until test -S agent
SSH_AUTH_SOCK=$PWD/agent ssh-add -q "$ssh_dir/stranger" "$ssh_dir/user"
(export SSH_AUTH_SOCK="$PWD/agent" && log_in 0)
cp "$ssh_dir/stranger" "$HOME/.ssh/id_ed25519"
cp "$ssh_dir/curve" "$HOME/.ssh/id_ecdsa"
log_in 0

case_of "hashed names, patterns and odd lines"
ssh-keygen -q -H -f "$known" >/dev/null 2>&1
log_in 0
expect_equal "$(wc -l <"$known")" 1 "the number of recorded keys"
printf 'rubbish\r\n# note\r\n*,![127.0.0.?]:* %s\r\nn1,[127.*.1]:%s %s' \
    "$(public stranger)" "$ssh_port" "$(public host)" >odd
cp odd odd.before
log_in 0 -knownhosts odd
cmp odd odd.before
printf 'other %s' "$(public stranger)" >unended
log_in 0 -knownhosts unended
expect_equal "$(sed -n 2p unended)" "$name $(public host)"

case_of "revoked keys, certificates and a file that cannot be written"
printf '%s %s\n@revoked * %s\n' "$name" "$(public host)" "$(public host)" >revoked
refused 'revoked in revoked, line 2' -knownhosts revoked
echo "@cert-authority * $(public stranger)" >authority
refused 'host certificate.*-rsh ssh' -knownhosts authority
refused 'cannot record its host key in absent/known' -knownhosts absent/known

case_of "the recorded type of key is the one asked for"
stop_sshd
make_key second ecdsa
start_sshd "HostKey $ssh_dir/second"
log_in 0
echo "$name $(public second)" >curve-only
log_in 0 -knownhosts curve-only
expect_equal "$(wc -l <curve-only)" 1 "the number of recorded keys"

case_of "a changed host key is refused before any login"
stop_sshd
make_key host ed25519
start_sshd
: >"$ssh_dir/log"
cp "$known" known.before
refused 'host key has changed: .*known_hosts, line 1'
refused 'offers an ssh-ed25519 host key.*records an ecdsa' -knownhosts curve-only
expect_no_text "$ssh_dir/log" Accepted
log_in 0 -hostkeycheck false
cmp "$known" known.before

case_of "a server that shares no key exchange"
stop_sshd
start_sshd 'KexAlgorithms sntrup761x25519-sha512@openssh.com'
refused 'key exchange failed.*-rsh ssh'

case_of "a server that turns most logins away is tried again"
stop_sshd
start_sshd 'MaxStartups 3'
expect_run 0 gem -class perlbench -records 10 -nodes "$host,$host,$host,$host,$host,$host" \
    -hostkeycheck false
expect_records 60
