# shellcheck shell=sh
# shellcheck source=tests/gem/isolated.sh
. "$SBK_SRCDIR/tests/gem/isolated.sh"
start_sshd 'PasswordAuthentication yes'

log_in() {
    wanted=$1
    shift
    expect_run "$wanted" sbk-gem -class perlbench -records 10 -nodes 127.0.0.1 -gemuser tester \
        -gemport "$ssh_port" "$@"
    [ "$wanted" != 0 ] || expect_records 10
    ! grep -aF -e "$password" -e wrong-one stream err || fail "the password shows"
}

case_of "a password from the command line or the environment"
log_in 0 -gempass "$password"
(export SBK_GEM_SSH_PASSWD="$password" && log_in 0)
expect_exit 0 sbk -class perlbench -records 10 -nodes "tester@127.0.0.1:$ssh_port" \
    -gempass "$password"

case_of "a wrong one is named as the cause, and a key may still get in"
log_in 1 -gempass wrong-one
expect_equal "$(cat err)" 'sbk-gem: 127.0.0.1: the login as tester was refused: tried the password'
cp "$ssh_dir/user" "$HOME/.ssh/id_ed25519"
log_in 0 -gempass wrong-one
rm "$HOME/.ssh/id_ed25519"

case_of "a server that asks through PAM"
stop_sshd
mkdir pam
printf '%s required pam_unix.so nodelay\n' auth account session >pam/sshd
mount --bind pam /etc/pam.d
start_sshd 'UsePAM yes' 'KbdInteractiveAuthentication yes'
log_in 0 -gempass "$password"
log_in 1 -gempass wrong-one

case_of "no password goes to a host whose key has changed"
stop_sshd
make_key host ed25519
start_sshd 'PasswordAuthentication yes'
: >"$ssh_dir/log"
log_in 1 -gempass "$password"
expect_text err 'host key has changed'
expect_no_text "$ssh_dir/log" password

case_of "another user's copy is neither run nor replaced"
mkdir -m 1777 shared
log_in 0 -gempass "$password" -hostkeycheck false -remote-dir "$PWD/shared"
rm shared/sbk.lock
expect_run 1 local_gem -class perlbench -nodes a -remote-dir "$PWD/shared"
expect_text err "not this user's"
