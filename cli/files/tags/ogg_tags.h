/* The tags of Ogg Vorbis and Opus, which are a stream's second packet. */
#pragma once

#include "cli/files/byte_sink.h"

/* As comments.h has them. */
GPtrArray *ogg_tags_read(const struct byte_source *source);

/* Puts the comments in place of the encoder's, as its pages pass into the sink. */
struct ogg_retagger *ogg_retagger_attach(GPtrArray *comments, struct byte_sink *sink);
void ogg_retagger_free(struct ogg_retagger *retagger);
