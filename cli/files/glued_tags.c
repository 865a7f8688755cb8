#include "cli/files/glued_tags.h"

#include <endian.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#define ID3V1_BYTES 128
#define ID3V2_HAS_FOOTER 0x10
#define APE_HAS_HEADER 0x80000000

struct id3v2_header {
    char magic[3];
    uint8_t version[2], flags, size[4];
};

struct ape_footer {
    char magic[8];
    uint32_t version, size, count, flags, reserved[2];
};

static bool read_marked(int fd, int64_t offset, const char *magic, void *record, size_t size)
{
    return pread(fd, record, size, offset) == (ssize_t)size &&
           memcmp(record, magic, strlen(magic)) == 0;
}

int64_t glued_tags_before(int fd, int64_t length)
{
    int64_t end = 0;
    for (struct id3v2_header tag; read_marked(fd, end, "ID3", &tag, sizeof tag);) {
        int64_t size = tag.size[0] << 21 | tag.size[1] << 14 | tag.size[2] << 7 | tag.size[3];
        size += (int64_t)sizeof tag * (tag.flags & ID3V2_HAS_FOOTER ? 2 : 1);
        if (end + size >= length)
            break;
        end += size;
    }
    return end;
}

/* 0 if none ends there. */
static int64_t size_of_ape_tag(int fd, int64_t end)
{
    struct ape_footer tag;
    if (!read_marked(fd, end - (int64_t)sizeof tag, "APETAGEX", &tag, sizeof tag))
        return 0;
    return le32toh(tag.size) + (le32toh(tag.flags) & APE_HAS_HEADER ? (int64_t)sizeof tag : 0);
}

int64_t glued_tags_behind(int fd, int64_t start, int64_t length)
{
    char id3v1[ID3V1_BYTES];
    int64_t end = length;
    if (!size_of_ape_tag(fd, end) && read_marked(fd, end - ID3V1_BYTES, "TAG", id3v1, sizeof id3v1))
        end -= ID3V1_BYTES;
    end -= size_of_ape_tag(fd, end);
    return end > start ? end : length;
}
