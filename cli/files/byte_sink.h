/* Takes libsndfile's bytes into a pending file, and remembers failures that libsndfile ignores.
 * A pipe cannot go back to finish a header, so there the header is held until its sizes are set. */
#pragma once

#include "cli/files/pending_file.h"

#include <sndfile.h>

struct byte_sink {
    struct pending_file *file;
    sf_count_t position, length;
    int error_number; /* of the first write that failed */
    GByteArray *held_header;
};

SNDFILE *byte_sink_encode(struct byte_sink *sink, struct pending_file *file, SF_INFO *info);
void byte_sink_write(struct byte_sink *sink, const void *bytes, sf_count_t count);
void byte_sink_seek(struct byte_sink *sink, sf_count_t position);
/* For a pipe: sends the WAV header. `data_bytes` is negative if unknown. */
void byte_sink_send_wav_header(struct byte_sink *sink, sf_count_t data_bytes);
void byte_sink_clear(struct byte_sink *sink);
