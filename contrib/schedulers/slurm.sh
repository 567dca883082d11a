#!/bin/sh
#SBATCH --job-name=sbk
# One SBK client per Slurm task; the job's output is their common report.
#
#     sbatch --nodes=16 --ntasks-per-node=1 slurm.sh -class file -file /shared/bench -seconds 60
#
# Submit it from a shared directory. The listener runs with the batch script, on the job's first
# node; the SBM_ variables are those of mpirun.sh.
set -eu
umask 077
key=$PWD/sbk-key.$SLURM_JOB_ID
trap 'rm -f "$key"' EXIT
trap : TERM
head -c 32 /dev/urandom | base64 >"$key"

# Jobs that share a node need ports of their own.
port=${SBM_PORT:-$((20000 + SLURM_JOB_ID % 10000))}
# shellcheck disable=SC2086 # a list of words
sbm -clients "${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES}" -keyfile "$key" \
    -listen "${SBM_BIND:-0.0.0.0}:$port" ${SBM_OPTIONS:-} &
report=$!
listener=${SBM_HOST:-$(hostname)}:$port
if ! srun --kill-on-bad-exit sbk "$@" -keyfile "$key" -connect "$listener"; then
    kill "$report" 2>/dev/null || :
fi
wait "$report"
