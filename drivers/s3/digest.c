#include "s3/digest.h"

#include "s3/crc.h"

static const struct algorithm {
    const char *name, *header;
    const EVP_MD *(*method)(void);
    s3_crc_kind crc;
    size_t crc_bytes;
} algorithms[] = {
    [S3_CRC32] = {"CRC32", "x-amz-checksum-crc32", NULL, S3_CRC_32, 4},
    [S3_CRC32C] = {"CRC32C", "x-amz-checksum-crc32c", NULL, S3_CRC_32C, 4},
    [S3_CRC64NVME] = {"CRC64NVME", "x-amz-checksum-crc64nvme", NULL, S3_CRC_64NVME, 8},
    [S3_SHA1] = {"SHA1", "x-amz-checksum-sha1", EVP_sha1},
    [S3_SHA256] = {"SHA256", "x-amz-checksum-sha256", EVP_sha256},
    [S3_MD5] = {"MD5", "content-md5", EVP_md5}};

const char *s3_algorithm_name(s3_algorithm algorithm)
{
    return algorithms[algorithm].name;
}

const char *s3_algorithm_header(s3_algorithm algorithm)
{
    return algorithms[algorithm].header;
}

void s3_digest_begin(s3_digest *digest, s3_algorithm algorithm)
{
    digest->algorithm = algorithm;
    digest->crc = 0;
    if (!algorithms[algorithm].method)
        return;
    if (!digest->context)
        digest->context = EVP_MD_CTX_new();
    EVP_DigestInit_ex(digest->context, algorithms[algorithm].method(), NULL);
}

void s3_digest_add(s3_digest *digest, const void *data, size_t size)
{
    const struct algorithm *algorithm = &algorithms[digest->algorithm];
    if (algorithm->method)
        EVP_DigestUpdate(digest->context, data, size);
    else if (algorithm->crc_bytes)
        digest->crc = s3_crc(algorithm->crc, digest->crc, data, size);
}

size_t s3_digest_end(s3_digest *digest, uint8_t value[S3_DIGEST_BYTES])
{
    const struct algorithm *algorithm = &algorithms[digest->algorithm];
    if (algorithm->method) {
        unsigned size = 0;
        EVP_DigestFinal_ex(digest->context, value, &size);
        return size;
    }
    for (size_t i = 0; i < algorithm->crc_bytes; i++)
        value[i] = (uint8_t)(digest->crc >> 8 * (algorithm->crc_bytes - 1 - i));
    return algorithm->crc_bytes;
}

void s3_digest_free(s3_digest *digest)
{
    EVP_MD_CTX_free(digest->context);
    *digest = (s3_digest){0};
}
