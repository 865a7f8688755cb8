#include "cli/files/splice.h"

#include "cli/files/chunks.h"

#define FLAC_MAGIC_BYTES 4
#define FLAC_TAGS_OFFSET 42    /* behind the magic and the stream's description */
#define FLAC_PADDING_BYTES 255 /* covers the encoder's own empty tags */

enum { FLAC_PADDING = 1, FLAC_SEEK_TABLE = 3, FLAC_LAST_BLOCK = 0x80 };

bool can_splice(const struct audio_reader *input, const SF_INFO *output)
{
    if (input->source->length < 0 || container_of(output) != container_of(&input->info))
        return false;
    if (container_of(output) == SF_FORMAT_FLAC || container_of(output) == SF_FORMAT_MPEG)
        return true;
    return plain_frame_bytes(output) && output->channels == input->info.channels &&
           sample_format_of(output).subtype == sample_format_of(&input->info).subtype &&
           (!input->decoder.states_wrong_size ||
            (byte_source_starts_with(input->source, "RIFF") && input->source->start == 0 &&
             fits_container(output, output->frames)));
}

/* The encoder later goes back only to the stream's description, so the rest is ours to replace. */
static void copy_flac_blocks(const struct byte_source *source, struct byte_sink *sink)
{
    byte_sink_seek(sink, sink->origin + FLAC_TAGS_OFFSET);
    guint8 type = 0;
    for (sf_count_t at = source->start + FLAC_MAGIC_BYTES, end;
         !(type & FLAC_LAST_BLOCK) && byte_source_peek(source, at, &type, 1); at = end) {
        end = at + 4 + (sf_count_t)byte_source_number(source, at + 1, 3, true);
        guint8 kind = type & ~FLAC_LAST_BLOCK;
        if (kind > FLAC_PADDING && kind != FLAC_SEEK_TABLE) {
            byte_sink_write(sink, &kind, 1);
            byte_sink_copy(sink, source, at + 1, end);
        }
    }
    guint8 padding[4 + FLAC_PADDING_BYTES] = {FLAC_LAST_BLOCK | FLAC_PADDING, 0, 0,
                                              FLAC_PADDING_BYTES};
    byte_sink_write(sink, padding, sizeof padding);
}

SNDFILE *splice_begin(const struct audio_reader *input, SF_INFO output, struct byte_sink *sink)
{
    const struct decoder *decoder = &input->decoder;
    if (decoder->raw_format)
        output.format = decoder->raw_format;
    byte_sink_copy(sink, input->source, 0, MAX(decoder->samples_start, input->source->start));
    SNDFILE *encoder = byte_sink_encode(sink, output);
    if (encoder && container_of(&output) == SF_FORMAT_FLAC) {
        sf_command(encoder, SFC_UPDATE_HEADER_NOW, NULL, 0);
        copy_flac_blocks(input->source, sink);
    }
    return encoder;
}

/* Makes padding of what described the old samples: peaks, an overview, a checksum, a count. */
static void blank_stale_chunks(const struct audio_reader *input, sf_count_t from,
                               struct byte_sink *sink)
{
    for (struct chunk chunk = {.end = from}; chunk_next(input->source, &chunk);) {
        if (chunk_is(&chunk, "PEAK") || chunk_is(&chunk, "levl") || chunk_is(&chunk, "MD5 ") ||
            (chunk_is(&chunk, "fact") && input->decoder.states_wrong_size)) {
            byte_sink_seek(sink, chunk.start);
            byte_sink_write(sink, "JUNK", sizeof chunk.id);
        }
        if (chunk_is(&chunk, "data") || chunk_is(&chunk, "SSND"))
            return;
    }
}

void splice_finish(const struct audio_reader *input, struct byte_sink *sink)
{
    const struct byte_source *source = input->source;
    sf_count_t audio_end = input->decoder.raw_format ? input->decoder.samples_end : source->end;
    byte_sink_seek(sink, sink->length);
    if (input->decoder.states_wrong_size) {
        sf_count_t data_bytes = sink->length - sink->origin;
        byte_sink_write(sink, "", data_bytes % 2);
        byte_sink_state_wav_size(sink, sink->origin, data_bytes);
        byte_sink_seek(sink, sink->length);
        audio_end = source->end;
    }
    byte_sink_copy(sink, source, audio_end, source->length);
    blank_stale_chunks(input, 0, sink);
    blank_stale_chunks(input, audio_end, sink);
}
