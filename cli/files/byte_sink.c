#include "cli/files/byte_sink.h"

#include <errno.h>
#include <string.h>

static void note_failure(struct byte_sink *sink)
{
    if (!sink->error_number)
        sink->error_number = errno;
}

static void put(struct byte_sink *sink, const void *bytes, sf_count_t count)
{
    if (fwrite_unlocked(bytes, 1, count, sink->file->stream) != (size_t)count)
        note_failure(sink);
}

void byte_sink_write(struct byte_sink *sink, const void *bytes, sf_count_t count)
{
    sf_count_t end = sink->position + count;
    if (sink->held_header) {
        g_byte_array_set_size(sink->held_header, MAX(end, sink->length));
        memcpy(sink->held_header->data + sink->position, bytes, count);
    } else if (sink->file->draft || sink->position == sink->length) {
        put(sink, bytes, count);
    }
    sink->position = end;
    sink->length = MAX(sink->length, end);
}

void byte_sink_copy(struct byte_sink *sink, const struct byte_source *source, sf_count_t start,
                    sf_count_t end)
{
    char bytes[1 << 14];
    for (; start < end && !sink->error_number; start += sizeof bytes) {
        sf_count_t size = MIN(end - start, (sf_count_t)sizeof bytes);
        if (byte_source_peek(source, start, bytes, size))
            byte_sink_write(sink, bytes, size);
        else
            sink->error_number = EIO;
    }
}

void byte_sink_seek(struct byte_sink *sink, sf_count_t position)
{
    if (sink->file->draft && fseeko(sink->file->stream, position, SEEK_SET) != 0)
        note_failure(sink);
    sink->position = position;
}

static sf_count_t on_write(const void *bytes, sf_count_t count, void *context)
{
    byte_sink_write(context, bytes, count);
    return count;
}

static sf_count_t on_tell(void *context)
{
    const struct byte_sink *sink = context;
    return sink->position - sink->origin;
}

static sf_count_t on_length(void *context)
{
    const struct byte_sink *sink = context;
    return sink->length - sink->origin;
}

static sf_count_t on_seek(sf_count_t offset, int whence, void *context)
{
    struct byte_sink *sink = context;
    if (whence != SEEK_SET)
        offset += whence == SEEK_CUR ? on_tell(sink) : on_length(sink);
    byte_sink_seek(sink, sink->origin + offset);
    return offset;
}

void byte_sink_init(struct byte_sink *sink, struct pending_file *file)
{
    *sink =
        (struct byte_sink){.file = file, .held_header = file->draft ? NULL : g_byte_array_new()};
}

SNDFILE *byte_sink_encode(struct byte_sink *sink, SF_INFO info)
{
    SF_VIRTUAL_IO io = {
        .get_filelen = on_length, .seek = on_seek, .write = on_write, .tell = on_tell};
    sink->origin = sink->length;
    info.frames = 0;
    return sf_open_virtual(&io, SFM_WRITE, &info, sink);
}

static void store_size(struct byte_sink *sink, sf_count_t position, guint32 size)
{
    byte_sink_seek(sink, position);
    byte_sink_write(sink, &(guint32){GUINT32_TO_LE(size)}, sizeof size);
}

void byte_sink_state_wav_size(struct byte_sink *sink, sf_count_t header_bytes,
                              sf_count_t data_bytes)
{
    sf_count_t riff_bytes = header_bytes - 8 + data_bytes + data_bytes % 2;
    store_size(sink, 4, data_bytes < 0 ? G_MAXUINT32 : riff_bytes);
    store_size(sink, header_bytes - 4, data_bytes < 0 ? G_MAXUINT32 : data_bytes);
}

void byte_sink_send_wav_header(struct byte_sink *sink, sf_count_t data_bytes)
{
    byte_sink_state_wav_size(sink, sink->length, data_bytes);
    g_autoptr(GByteArray) header = g_steal_pointer(&sink->held_header);
    put(sink, header->data, header->len);
}

void byte_sink_clear(struct byte_sink *sink)
{
    g_clear_pointer(&sink->held_header, g_byte_array_unref);
}
