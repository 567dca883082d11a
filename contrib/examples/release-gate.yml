# Fails unless the disk takes 200 synced writes a second for 30 s, with 99 in 100 of the writes
# done within 50 ms of being due, and 99 in 100 of the syncs within 50 ms more. The exit status is
# 3 for a missed goal, and 1 for an error.
#   sbk-yal -f release-gate.yml
sbkArgs:
  class: file
  filesize: 64M
  writers: 4
  size: 16k
  sync: 1
  rate: 200
  warmup: 2
  seconds: 30
  assert:
    - write.p99<50ms
    # A sync is an operation of its own: its time is not in the write's.
    - sync.p99<50ms
    - errors=0
