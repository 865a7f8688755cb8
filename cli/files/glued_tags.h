/* Finds the ID3 and APE tags around a file's audio. They belong to MP3, but taggers glue them to
 * other formats too. */
#pragma once

#include <stdint.h>

/* Where the tags at the start of a file of this length end; 0 without any. */
int64_t glued_tags_before(int fd, int64_t length);
/* Where the tags at its end begin, which is not before `start`; `length` without any. */
int64_t glued_tags_behind(int fd, int64_t start, int64_t length);
