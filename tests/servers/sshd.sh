# shellcheck shell=sh
# A private OpenSSH server. Source this after tests/lib.sh or contrib/bench/lib.sh.
#
# It stands for many hosts: a login to address A starts in hosts/A, records its shell's process id
# in shell.pid there, and first reads the file profile if there is one.
# shellcheck disable=SC2034 # results are for the caller

ssh_dir=$PWD/ssh
HOME=$PWD/home
export HOME
unset SSH_AUTH_SOCK SBK_GEM_SSH_PASSWD
mkdir "$ssh_dir" "$HOME" hosts

cat >"$ssh_dir/session" <<END
HOME=$PWD/hosts/\$(set -- \$SSH_CONNECTION && echo "\$3")
[ -d "\$HOME" ] || mkdir -p "\$HOME"
cd "\$HOME" || exit
echo \$\$ >shell.pid
[ ! -e profile ] || . ./profile
exec \$SSH_ORIGINAL_COMMAND
END

# make_key NAME TYPE [PASSPHRASE]
make_key() {
    rm -f "$ssh_dir/$1"
    ssh-keygen -q -t "$2" -N "${3:-}" -C "$1" -f "$ssh_dir/$1"
}

# make_user_key NAME TYPE [PASSPHRASE]: one that the server accepts.
make_user_key() {
    make_key "$@"
    cat "$ssh_dir/$1.pub" >>"$ssh_dir/authorized"
}

sshd_is_listening() {
    [ -s "$ssh_dir/pid" ]
}

# start_sshd [SETTING...]: sets $sshd_pid, and $ssh_port unless it is set. The settings override the
# ones below. $sshd_addresses are listened on, and $sshd_wrapper is a command that runs sshd.
# shellcheck disable=SC2120 # the settings are optional
start_sshd() {
    [ -e "$ssh_dir/host" ] || make_key host ed25519
    [ -e "$ssh_dir/user" ] || make_user_key user ed25519
    : "${ssh_port:=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0))
print(s.getsockname()[1])')}"
    {
        printf '%s\n' "$@" "Port $ssh_port" "HostKey $ssh_dir/host" "PidFile $ssh_dir/pid" \
            "AuthorizedKeysFile $ssh_dir/authorized" "ForceCommand exec sh $ssh_dir/session" \
            "SetEnv HOME=$HOME" 'StrictModes no' 'PermitUserRC no' 'UsePAM no' \
            'PasswordAuthentication no' 'KbdInteractiveAuthentication no'
        for address in ${sshd_addresses:-127.0.0.1 127.0.0.2 127.0.0.3 127.0.0.4}; do
            echo "ListenAddress $address"
        done
    } >"$ssh_dir/sshd_config"
    printf '%s\n' "Port $ssh_port" "IdentityFile $ssh_dir/user" 'IdentitiesOnly yes' \
        "UserKnownHostsFile $ssh_dir/ssh_known" 'StrictHostKeyChecking accept-new' \
        'BatchMode yes' 'LogLevel ERROR' >"$ssh_dir/ssh_config"
    # As root, sshd insists on this empty directory, which its service would have made.
    [ "$(id -u)" != 0 ] || mkdir -p /run/sshd

    rm -f "$ssh_dir/pid"
    ${sshd_wrapper:-} "$(command -v sshd)" -D -e -f "$ssh_dir/sshd_config" 2>>"$ssh_dir/log" &
    sshd_pid=$!
    at_exit stop_sshd
    until sshd_is_listening; do
        kill -0 "$sshd_pid" || { cat "$ssh_dir/log" >&2 && return 1; }
        sleep 0.02
    done
}

stop_sshd() {
    [ -n "$sshd_pid" ] || return 0
    kill "$sshd_pid"
    wait "$sshd_pid" || :
    sshd_pid=
}
