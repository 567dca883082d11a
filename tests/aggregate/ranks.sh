# shellcheck shell=sh
# Partitions from the ranks of schedulers, and the example for Open MPI under a real mpirun.
# shellcheck source=tests/aggregate/common.sh
. "$SBK_SRCDIR/tests/aggregate/common.sh"

need mpirun
need_driver file
need_feature OPENSSL

# expect_place PLACE VARIABLES OPTION...: what one client of the listener takes.
expect_place() {
    place=$1 variables=$2
    shift 2
    # shellcheck disable=SC2086 # a list of words
    env $variables sbk -class null -delay-us 1 -records 1 -connect "$address" -save own.sbk \
        "$@" >out
    expect_equal "$(places_in own.sbk)" "$place" "the place under $variables $*"
    rm own.sbk
}

listen open
slurm='SLURM_PROCID=2 SLURM_STEP_NUM_TASKS=6'
expect_place 2/6 "$slurm"
expect_place 3/4 "$slurm OMPI_COMM_WORLD_RANK=3 OMPI_COMM_WORLD_SIZE=4"
expect_place 0/1 'SLURM_PROCID=0 SLURM_NTASKS=6'
expect_place 1/2 "$slurm" -partition-index 1 -partition-count 2
expect_place 5/8 JOB_COMPLETION_INDEX=5 -partition-count 8
expect_exit 1 env JOB_COMPLETION_INDEX=5 sbk -class null -connect "$address"
expect_text err 'rank 5, but of how many is unknown'
expect_exit 2 env JOB_COMPLETION_INDEX=five sbk -class null -connect "$address"
expect_text err JOB_COMPLETION_INDEX

case_of 'under a barrier an index is enough, whatever the order of arrival'
listen indexed -clients 3
all=$pid
for index in 2 0 1; do
    export JOB_COMPLETION_INDEX=$index
    client "pod$index" -records 1 -save "pod$index.sbk"
    all="$all $pid"
done
unset JOB_COMPLETION_INDEX
# shellcheck disable=SC2086 # a list of words
finish 0 $all
for index in 0 1 2; do expect_equal "$(places_in "pod$index.sbk")" "$index/3"; done

case_of 'two jobs with the same ranks get different partitions'
listen jobs -clients 2
listener=$pid
export SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1
client one -records 1
one=$pid
client two -records 1
unset SLURM_PROCID SLURM_STEP_NUM_TASKS
finish 0 "$one" "$pid" "$listener"
expect_equal "$(places_in jobs.sbk)" '0/2 1/2'

case_of 'the commands of the example for Kubernetes, on loopback and briefly'
address=127.0.0.1:$(free_port)
# words_of PATTERN: the lists on those lines of it.
words_of() {
    sed -nE "/$1/{s/.*\[//; s/[],\"]//g; s/0.0.0.0:9717|sbk-listener/$address/
        s|/etc/sbk/||; s|/data/||; s/-seconds 60\$/-records 5/; p;}" \
        "$SBK_SRCDIR/contrib/schedulers/kubernetes.yaml"
}
od -An -N32 -tx1 /dev/urandom >key
# shellcheck disable=SC2046 # a list of words
background job.log $(words_of '\[sbm,') -context no -save job.sbk
all=$pid
for index in 0 1 2 3; do
    mkdir "pod-$index"
    cp key "pod-$index"
    # shellcheck disable=SC2046 # a list of words
    (cd "pod-$index" && JOB_COMPLETION_INDEX=$index exec $(words_of '\[sbk,|args:')) &
    all="$all $!"
    at_exit "end_child $!"
done
# shellcheck disable=SC2086 # a list of words
finish 0 $all
expect_text job.log 'Total +write +20 '
expect_equal "$(places_in job.sbk)" '0/4 1/4 2/4 3/4'

case_of 'mpirun'
SBM_PORT=$(free_port)
export SBM_PORT SBM_BIND=127.0.0.1 SBM_HOST=127.0.0.1 SBM_OPTIONS='-json -save mpi.sbk -replace'
export MPIRUN='mpirun --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo'
example=$SBK_SRCDIR/contrib/schedulers/mpirun.sh
expect_exit 0 sh "$example" 4 -class null -delay-us 1 -totalrecords 1001
expect_json out 'total("write").records == 1001 and ending.nodes == 4'
expect_equal "$(places_in mpi.sbk)" '0/4 1/4 2/4 3/4'
expect_exit 1 sh "$example" 2 -class null -no-such-option 1
expect_equal "$(find . -name 'sbk-key.*')" '' 'what is left of the key'

case_of 'mpirun without a barrier: the ranks alone decide'
listen ranked
$MPIRUN -n 3 sbk -class null -delay-us 1 -records 5 -connect "$address"
kill "$pid"
finish 0 "$pid"
expect_equal "$(places_in ranked.sbk)" '0/3 1/3 2/3'
