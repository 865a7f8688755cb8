/* The tags of FLAC, which are blocks ahead of the samples. */
#pragma once

#include "cli/files/byte_sink.h"

/* As comments.h has them, pictures included. */
GPtrArray *flac_tags_read(const struct byte_source *source);

/* Each gives a newly opened encoder's file its blocks. */
void flac_tags_write(const GPtrArray *comments, SNDFILE *output, struct byte_sink *sink);
void flac_tags_copy(const struct byte_source *source, SNDFILE *output, struct byte_sink *sink);
