#include "archive.h"

#include <tar.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/diag.h"
#include "base/memory.h"
#include "base/text.h"

#define BLOCK 512
#define GZIP_WINDOW (MAX_WBITS + 16)
/* Machine code gains 6% from the default level, which takes three times as long. */
#define LEVEL 2
#define OUTPUT_STEP 65536
/* GNU tar complains of a zero, and of any time ahead of the host's clock. */
#define MEMBER_TIME 1000000000

typedef struct header {
    char name[100], mode[8], uid[8], gid[8], size[12], mtime[12], checksum[8], type;
    char link[100], magic[TMAGLEN], version[TVERSLEN], unused[247];
} header;

struct gem_archive {
    z_stream deflater;
    sbk_buffer *into;
};

static const uint8_t zeros[2 * BLOCK];

gem_archive *gem_archive_begin(sbk_buffer *into)
{
    gem_archive *archive = sbk_alloc(1, sizeof *archive);
    archive->into = into;
    if (deflateInit2(&archive->deflater, LEVEL, Z_DEFLATED, GZIP_WINDOW, 8, Z_DEFAULT_STRATEGY)) {
        sbk_diag("out of memory");
        exit(SBK_EXIT_FAILED);
    }
    return archive;
}

static void put(gem_archive *archive, const void *data, size_t size, int flush)
{
    z_stream *deflater = &archive->deflater;
    deflater->next_in = data;
    deflater->avail_in = (uInt)size;
    do {
        deflater->next_out = sbk_buffer_reserve(archive->into, OUTPUT_STEP);
        deflater->avail_out = OUTPUT_STEP;
        deflate(deflater, flush);
        archive->into->size += OUTPUT_STEP - deflater->avail_out;
    } while (deflater->avail_out == 0);
}

static void set_octal(char *field, size_t size, uint64_t value)
{
    field[--size] = '\0';
    for (; size > 0; value /= 8)
        field[--size] = (char)('0' + value % 8);
}

static void put_header(gem_archive *archive, const char *path, char type, size_t size)
{
    header member = {.type = type, .magic = TMAGIC};
    memcpy(member.version, TVERSION, TVERSLEN);
    sbk_text_copy(member.name, sizeof member.name, path);
    set_octal(member.mode, sizeof member.mode, 0700);
    set_octal(member.uid, sizeof member.uid, 0);
    set_octal(member.gid, sizeof member.gid, 0);
    set_octal(member.size, sizeof member.size, size);
    set_octal(member.mtime, sizeof member.mtime, MEMBER_TIME);
    memset(member.checksum, ' ', sizeof member.checksum);
    uint64_t sum = 0;
    for (size_t i = 0; i < sizeof member; i++)
        sum += ((const uint8_t *)&member)[i];
    set_octal(member.checksum, sizeof member.checksum - 1, sum);
    put(archive, &member, sizeof member, Z_NO_FLUSH);
}

void gem_archive_add_directory(gem_archive *archive, const char *path)
{
    put_header(archive, path, DIRTYPE, 0);
}

void gem_archive_add_file(gem_archive *archive, const char *path, const sbk_buffer *contents)
{
    put_header(archive, path, REGTYPE, contents->size);
    put(archive, contents->data, contents->size, Z_NO_FLUSH);
    put(archive, zeros, (BLOCK - contents->size % BLOCK) % BLOCK, Z_NO_FLUSH);
}

void gem_archive_end(gem_archive *archive)
{
    put(archive, zeros, sizeof zeros, Z_FINISH);
    deflateEnd(&archive->deflater);
    free(archive);
}
