/* Writes a recording into a pending file. Whole-number formats are rounded and clipped, and get
 * back exactly what an audio_reader took from them. */
#pragma once

#include "cli/files/splice.h"
#include "cli/files/tags.h"

struct audio_writer {
    struct byte_sink sink;
    SNDFILE *file;
    SF_INFO info;
    const struct audio_reader *spliced; /* the original, if only its audio is replaced */
    struct tags *tags;                  /* otherwise */
    bool refuses_overs;
    const guint8 *channel_order;
    sf_count_t frames_written;
};

/* `original`, unless NULL, lends its tags. It and `file` outlive the writer. */
struct audio_writer *audio_writer_open(struct pending_file *file, const SF_INFO *info,
                                       const struct audio_reader *original, GError **error);
void audio_writer_free(struct audio_writer *writer);

/* At most AUDIO_BLOCK_FRAMES finite frames. */
bool audio_writer_write(struct audio_writer *writer, const float *samples, size_t frames,
                        GError **error);
bool audio_writer_write_exact(struct audio_writer *writer, const double *samples, size_t frames,
                              GError **error);
/* Leaves the file ready to be committed. */
bool audio_writer_finish(struct audio_writer *writer, GError **error);

DEFINE_CLEANUP(audio_writer)
