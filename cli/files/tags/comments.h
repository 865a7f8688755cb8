/* Vorbis comments, which FLAC and Opus have too: an array of "NAME=value". */
#pragma once

#include <glib.h>

/* Its value is a FLAC picture block, in base 64. */
#define PICTURE_COMMENT "METADATA_BLOCK_PICTURE="

/* Adds those that are whole. `bytes` starts with the length of the vendor's name. */
void comments_unpack(const guint8 *bytes, size_t count, GPtrArray *comments);
void comments_pack(const GPtrArray *comments, GByteArray *bytes);
