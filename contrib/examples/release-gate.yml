# Exits with status 3 unless the disk keeps its promise at 200 synced writes a second:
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
    - errors=0
