# shellcheck shell=sh
# The example for Slurm, on a private one-node cluster in a network namespace of its own.
if [ -z "${SBK_IN_NAMESPACE:-}" ] && unshare --net true 2>/dev/null; then
    SBK_IN_NAMESPACE=1 exec unshare --net sh "$0"
fi
# shellcheck source=tests/aggregate/common.sh
. "$SBK_SRCDIR/tests/aggregate/common.sh"
[ -n "${SBK_IN_NAMESPACE:-}" ] || skip 'a network namespace needs root'
need slurmctld slurmd sbatch srun ip
need_feature OPENSSL

ip link set lo up
# With no address but 127.0.0.1, getaddrinfo tells Slurm that there is no IPv4.
ip address add 127.0.0.2/8 dev lo
host=$(hostname -s)
mkdir state spool
export SLURM_CONF="$PWD/slurm.conf"
cat >slurm.conf <<END
ClusterName=sbk
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
MpiDefault=none
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MailProg=/bin/true
SlurmdParameters=config_overrides
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
NodeName=$host NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES State=UP
END
background slurmctld.log slurmctld -D
at_exit "kill $pid; wait $pid"
background slurmd.log slurmd -D
at_exit "kill $pid; wait $pid"
wait_until sh -c 'sinfo -h -o %t | grep -q idle'

export SBM_BIND=127.0.0.1 SBM_HOST=127.0.0.1 SBM_OPTIONS='-json -save job.sbk'
expect_exit 0 sbatch --wait --ntasks=4 --output=job.json --error=job.log \
    "$SBK_SRCDIR/contrib/schedulers/slurm.sh" -class null -delay-us 1 -totalrecords 1001
expect_json job.json 'total("write").records == 1001 and ending.nodes == 4 and ending.complete'
expect_equal "$(places_in job.sbk)" '0/4 1/4 2/4 3/4'

case_of 'without a barrier the ranks alone decide'
listen ranked
srun --ntasks=3 sbk -class null -delay-us 1 -records 5 -connect "$address"
kill "$pid"
finish 0 "$pid"
expect_equal "$(places_in ranked.sbk)" '0/3 1/3 2/3'
