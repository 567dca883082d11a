/* Checksums of request bodies. */
#ifndef S3_DIGEST_H
#define S3_DIGEST_H

#include <stddef.h>
#include <stdint.h>

#include <openssl/evp.h>

#define S3_DIGEST_BYTES 32
#define S3_DIGEST_TEXT 65 /* room for any digest, in base 64 or hex */
#define S3_CHECKSUM_CHOICES "none|crc32|crc32c|crc64nvme|sha1|sha256"

typedef enum s3_algorithm {
    S3_NO_CHECKSUM,
    S3_CRC32,
    S3_CRC32C,
    S3_CRC64NVME,
    S3_SHA1,
    S3_SHA256,
    S3_MD5
} s3_algorithm;

/* A zeroed one is ready for s3_digest_begin, and takes in data without effect. */
typedef struct s3_digest {
    s3_algorithm algorithm;
    uint64_t crc;
    EVP_MD_CTX *context;
} s3_digest;

/* As in x-amz-checksum-algorithm. */
const char *s3_algorithm_name(s3_algorithm algorithm);
/* The request header that carries the digest. */
const char *s3_algorithm_header(s3_algorithm algorithm);

void s3_digest_begin(s3_digest *digest, s3_algorithm algorithm);
void s3_digest_add(s3_digest *digest, const void *data, size_t size);
/* Returns the size of the value. */
size_t s3_digest_end(s3_digest *digest, uint8_t value[S3_DIGEST_BYTES]);
void s3_digest_free(s3_digest *digest);

#endif
