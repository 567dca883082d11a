# Random 4 KiB reads of a temporary file in the current directory:
#   sbk-yal -f random-read.yml
sbkArgs:
  class: file
  filesize: 256M
  readers: 4
  size: 4k
  access: random
  seconds: 30
  percentiles: [50, 99, 99.9]
