#include "cli/files/byte_sink.h"

#include <errno.h>
#include <stdint.h>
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

static sf_count_t on_seek(sf_count_t offset, int whence, void *context)
{
    struct byte_sink *sink = context;
    if (whence != SEEK_SET)
        offset += whence == SEEK_CUR ? sink->position : sink->length;
    byte_sink_seek(sink, offset);
    return offset;
}

static sf_count_t on_tell(void *context)
{
    return ((const struct byte_sink *)context)->position;
}

static sf_count_t on_length(void *context)
{
    return ((const struct byte_sink *)context)->length;
}

SNDFILE *byte_sink_encode(struct byte_sink *sink, struct pending_file *file, SF_INFO *info)
{
    *sink =
        (struct byte_sink){.file = file, .held_header = file->draft ? NULL : g_byte_array_new()};
    SF_VIRTUAL_IO io = {
        .get_filelen = on_length, .seek = on_seek, .write = on_write, .tell = on_tell};
    return sf_open_virtual(&io, SFM_WRITE, info, sink);
}

static void store_size(guint8 *place, sf_count_t size, bool is_known)
{
    uint32_t stored = GUINT32_TO_LE(is_known ? (uint32_t)size : UINT32_MAX);
    memcpy(place, &stored, sizeof stored);
}

void byte_sink_send_wav_header(struct byte_sink *sink, sf_count_t data_bytes)
{
    g_autoptr(GByteArray) header = g_steal_pointer(&sink->held_header);
    bool is_known = data_bytes >= 0;
    store_size(header->data + 4, header->len - 8 + data_bytes + data_bytes % 2, is_known);
    store_size(header->data + header->len - 4, data_bytes, is_known);
    put(sink, header->data, header->len);
}

void byte_sink_clear(struct byte_sink *sink)
{
    g_clear_pointer(&sink->held_header, g_byte_array_unref);
}
