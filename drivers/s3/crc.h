/* The three CRCs that S3 accepts. */
#ifndef S3_CRC_H
#define S3_CRC_H

#include <stddef.h>
#include <stdint.h>

typedef enum s3_crc_kind {
    S3_CRC_32,
    S3_CRC_32C,
    S3_CRC_64NVME
} s3_crc_kind;

/* Extends `crc`, which is 0 for no data. Thread-safe. */
uint64_t s3_crc(s3_crc_kind kind, uint64_t crc, const void *data, size_t size);

#endif
