#!/bin/sh
# Runs one SBK client per Open MPI rank, and prints one report for them all.
#
#     MPIRUN='mpirun --hostfile hosts' mpirun.sh 16 -class file -file /shared/bench -seconds 60
#
# Start it in a directory that all the hosts share, with sbk on their PATH. SBM_HOST and SBM_PORT
# say how they reach this host, SBM_BIND where it listens, and SBM_OPTIONS shapes the report.
set -eu
clients=${1:?usage: mpirun.sh CLIENTS SBK_OPTION...}
shift
port=${SBM_PORT:-9717}

key=$(mktemp "$PWD/sbk-key.XXXXXX")
trap 'rm -f "$key"' EXIT
trap : INT TERM
od -An -N32 -tx1 /dev/urandom >"$key"

# shellcheck disable=SC2086 # a list of words
sbm -listen "${SBM_BIND:-0.0.0.0}:$port" -keyfile "$key" -clients "$clients" ${SBM_OPTIONS:-} &
listener=$!
${MPIRUN:-mpirun} -n "$clients" sbk -connect "${SBM_HOST:-$(hostname)}:$port" -keyfile "$key" \
    "$@" || kill "$listener" 2>/dev/null || :
wait "$listener"
