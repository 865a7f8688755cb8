/* Carries a recording's tags over to its cleaned copy. libsndfile knows only the common ones, so
 * wherever the output has a place for them as they stand, they are all copied: cover art, chapters
 * and a field recorder's notes would otherwise be lost. docs/files.md has the table.
 *
 * A failure shows as the sink's. */
#pragma once

#include "cli/files/audio_reader.h"
#include "cli/files/byte_sink.h"

struct tag_carrier;

/* Call before the encoder is opened with `info`, which this may change to bare samples. */
struct tag_carrier *tag_carrier_create(const struct audio_reader *input, SF_INFO *info,
                                       struct byte_sink *sink);
/* Call before the first sample is written. */
void tag_carrier_begin(struct tag_carrier *carrier, SNDFILE *output);
/* Call once libsndfile has closed the output. */
void tag_carrier_finish(struct tag_carrier *carrier);
void tag_carrier_free(struct tag_carrier *carrier);

/* Whether a file of the input's own format would get all of them. */
bool tags_survive_in_place(const struct audio_reader *input);
