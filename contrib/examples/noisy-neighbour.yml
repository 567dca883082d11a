# What a backup does to a database on the same disk:
#   TARGET=/mnt/test/sbk.dat sbk-yal -f noisy-neighbour.yml -jsonfile neighbour.json
sbkArgs:
  class: file
  file: ${TARGET}
  filesize: 256M

x-database: &database {readers: 4, access: random, rate: 2000, seconds: 10}

runs:
  - {name: fill, size: 128k, bytes: 100%}
  - name: alone
    jobs:
      db: *database
  - name: contended
    jobs:
      db: *database
      backup: {size: 1M, async-depth: 8, until: db}
