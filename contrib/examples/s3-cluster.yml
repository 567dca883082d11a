# Four hosts fill a bucket, then read it at random. Secrets come from the environment:
#   S3_URL=http://s3.example:9000 S3_KEY=... S3_SECRET=... sbk-gem-yal -f s3-cluster.yml
sbkGemArgs:
  nodes: client[01-04]
  class: s3
  url: ${S3_URL}
  key: ${S3_KEY}
  secret: ${S3_SECRET}
  bucket: sbk
  dataset: example
  size: 1M
  interval: 10

runs:
  - writers: 16
    totalrecords: 10000
  - readers: 16
    access: random
    seconds: 60
