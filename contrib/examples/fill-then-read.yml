# Three phases on one file, each with a report of its own:
#   TARGET=/mnt/test/sbk.dat sbk-yal -f fill-then-read.yml -jsonfile phases.json
sbkArgs:
  class: file
  file: ${TARGET}
  filesize: 256M
  size: 64k

runs:
  # Fill it.
  - writers: 2
    bytes: 100%
  # Read all of it back, checking every byte.
  - readers: 2
    once: true
    verify: true
  # Then a steady mixed load.
  - writers: 2
    mix: {read: 70, write: 30}
    access: random
    rate: 500
    seconds: 10
