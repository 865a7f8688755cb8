#include "cli/files/byte_source.h"

#include "cli/files/tags.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BUFFER_BYTES (128 << 10)
/* Past this a pipe seems to end while its header is read, so that looking for tags behind the
 * samples does not swallow them. */
#define MAX_HEAD_BYTES (16 << 20)
#define MAX_HEAD_SKIP_BYTES (1 << 20)
#define ENDLESS ((sf_count_t)1 << 60)

static sf_count_t read_stream(struct byte_source *source, void *bytes, sf_count_t count)
{
    sf_count_t got = (sf_count_t)fread_unlocked(bytes, 1, count, source->stream);
    if (got < count && ferror(source->stream) && !source->error_number)
        source->error_number = errno;
    source->piped += got;
    return got;
}

static void extend_head(struct byte_source *source, sf_count_t length)
{
    sf_count_t kept = source->head->len;
    if (length <= kept || length > MAX_HEAD_BYTES || source->position > kept + MAX_HEAD_SKIP_BYTES)
        return;
    g_byte_array_set_size(source->head, length);
    kept += read_stream(source, source->head->data + kept, length - kept);
    g_byte_array_set_size(source->head, kept);
}

static sf_count_t read_pipe(struct byte_source *source, char *bytes, sf_count_t count)
{
    if (!source->header_ended)
        extend_head(source, source->position + count);
    sf_count_t got = CLAMP((sf_count_t)source->head->len - source->position, 0, count);
    if (got > 0)
        memcpy(bytes, source->head->data + source->position, got);
    if (source->header_ended && source->position + got == source->piped)
        got += read_stream(source, bytes + got, count - got);
    return got;
}

static sf_count_t on_read(void *bytes, sf_count_t count, void *context)
{
    struct byte_source *source = context;
    if (source->feigned_bytes && source->position > source->limit) {
        memset(bytes, 0, count);
        return count;
    }
    sf_count_t got = source->head ? read_pipe(source, bytes, count)
                                  : read_stream(source, bytes,
                                                CLAMP(source->limit - source->position, 0, count));
    source->position += got;
    return got;
}

static sf_count_t on_length(void *context)
{
    const struct byte_source *source = context;
    return source->head ? ENDLESS : source->limit - source->origin + source->feigned_bytes;
}

static sf_count_t on_tell(void *context)
{
    const struct byte_source *source = context;
    return source->position - source->origin;
}

static sf_count_t on_seek(sf_count_t offset, int whence, void *context)
{
    struct byte_source *source = context;
    sf_count_t base = whence == SEEK_CUR ? on_tell(source) : 0;
    if (whence == SEEK_END)
        base = on_length(source);
    if (offset < -base || offset > ENDLESS - base)
        return -1;
    sf_count_t position = source->origin + base + offset;
    if (!source->head && fseeko(source->stream, position, SEEK_SET) != 0)
        return -1;
    source->position = position;
    return on_tell(source);
}

static bool spool(struct byte_source *source, GError **error)
{
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp("cleanmic-XXXXXX", &path, error);
    if (fd < 0)
        return false;
    unlink(path);

    FILE *copy = fdopen(fd, "w+");
    char bytes[1 << 16];
    source->length = 0;
    byte_source_end_header(source);
    for (sf_count_t got; !ferror(copy) && (got = on_read(bytes, sizeof bytes, source)) > 0;)
        source->length += (sf_count_t)fwrite(bytes, 1, got, copy);
    fclose(source->stream);
    source->stream = copy;
    g_clear_pointer(&source->head, g_byte_array_unref);
    return (fflush(copy) == 0 && !ferror(copy)) ||
           fail(error, "cannot hold %s in %s: %s", source->name, g_get_tmp_dir(),
                g_strerror(errno));
}

struct byte_source *byte_source_open(const char *path, GError **error)
{
    autofree(byte_source) source = g_new0(struct byte_source, 1);
    bool is_standard = source->is_standard = strcmp(path, "-") == 0;
    source->name = g_strdup(is_standard ? "standard input" : path);
    source->stream = is_standard ? fdopen(dup(STDIN_FILENO), "r") : fopen(path, "re");
    struct stat status;
    if (!source->stream || fstat(fileno(source->stream), &status) != 0) {
        (void)fail(error, "cannot read %s: %s", source->name, g_strerror(errno));
        return NULL;
    }
    if (isatty(fileno(source->stream))) {
        (void)fail_usage(error, "%s is a terminal, not a recording", source->name);
        return NULL;
    }

    source->buffer = g_malloc(BUFFER_BYTES);
    setvbuf(source->stream, source->buffer, _IOFBF, BUFFER_BYTES);
    source->length = S_ISREG(status.st_mode) ? status.st_size : -1;
    source->limit = source->length;
    source->head = S_ISREG(status.st_mode) ? NULL : g_byte_array_new();
    if (on_read(source->magic, sizeof source->magic, source) == 0) {
        (void)fail(error, "cannot read %s: %s", source->name,
                   source->error_number ? g_strerror(source->error_number) : "it is empty");
        return NULL;
    }
    source->position = 0;

    bool streams =
        byte_source_starts_with(source, "RIFF") || byte_source_starts_with(source, "fLaC");
    if (source->head && !streams && !spool(source, error))
        return NULL;
    if (!source->head) {
        tags_skip_glued(fileno(source->stream), source->length, &source->start, &source->end);
        byte_source_peek(source, source->start, source->magic, sizeof source->magic);
    }
    return g_steal_pointer(&source);
}

void byte_source_free(struct byte_source *source)
{
    if (source->stream)
        fclose(source->stream);
    if (source->head)
        g_byte_array_unref(source->head);
    g_free(source->buffer);
    g_free(source->name);
    g_free(source);
}

SNDFILE *byte_source_decode(struct byte_source *source, sf_count_t origin, sf_count_t limit,
                            SF_INFO *info)
{
    SF_VIRTUAL_IO io = {
        .get_filelen = on_length, .seek = on_seek, .read = on_read, .tell = on_tell};
    source->origin = origin;
    source->limit = limit;
    on_seek(0, SEEK_SET, source);
    return sf_open_virtual(&io, SFM_READ, info, source);
}

void byte_source_end_header(struct byte_source *source)
{
    source->header_ended = true;
}

bool byte_source_peek(const struct byte_source *source, sf_count_t offset, void *bytes,
                      size_t count)
{
    return !source->head && pread(fileno(source->stream), bytes, count, offset) == (ssize_t)count;
}

guint64 byte_source_number(const struct byte_source *source, sf_count_t offset, int bytes,
                           bool is_big_endian)
{
    guint64 number = 0;
    if (!byte_source_peek(source, offset, &number, bytes))
        return 0;
    return is_big_endian ? GUINT64_FROM_BE(number) >> 8 * (8 - bytes) : GUINT64_FROM_LE(number);
}

bool byte_source_starts_with(const struct byte_source *source, const char *magic)
{
    return memcmp(source->magic, magic, strlen(magic)) == 0;
}

bool byte_source_holds_more(struct byte_source *source, sf_count_t offset, sf_count_t most)
{
    source->origin = source->feigned_bytes = 0;
    source->limit = source->end;
    if (!source->head)
        on_seek(offset, SEEK_SET, source);
    char bytes[1 << 12];
    for (sf_count_t got; most >= 0 && (got = on_read(bytes, sizeof bytes, source)) > 0;) {
        for (sf_count_t i = MAX(offset - (source->position - got), 0); i < got; i++)
            most -= bytes[i] != 0;
    }
    return most < 0;
}
