/* Translates tags from one format to another, with TagLib. docs/files.md has the table. */
#pragma once

#include <glib.h>
#include <sndfile.h>

G_BEGIN_DECLS

struct tags;

/* `fd` is the file that `decoder` reads, or -1 for a pipe. */
struct tags *tags_read(SNDFILE *decoder, int fd, int format);
/* Call before the first sample. It gives libsndfile the common tags, where it writes them well. */
void tags_begin(const struct tags *found, SNDFILE *encoder, int format);
/* Adds the rest to the finished file. Gives 0 or an errno. */
int tags_finish(struct tags *found, int fd, int format);
void tags_free(struct tags *found);

/* Finds the bytes of a file that lie between the ID3 and APE tags that are glued to it. */
void tags_skip_glued(int fd, sf_count_t length, sf_count_t *start, sf_count_t *end);

G_END_DECLS
