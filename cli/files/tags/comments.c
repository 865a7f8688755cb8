#include "cli/files/tags/comments.h"

#include <stdbool.h>
#include <string.h>

#define VENDOR "Clean Mic " CLEANMIC_VERSION

struct cursor {
    const guint8 *at, *end;
};

static bool take_number(struct cursor *cursor, guint32 *number)
{
    if (cursor->end - cursor->at < (ptrdiff_t)sizeof *number)
        return false;
    memcpy(number, cursor->at, sizeof *number);
    *number = GUINT32_FROM_LE(*number);
    cursor->at += sizeof *number;
    return true;
}

static char *take_text(struct cursor *cursor)
{
    guint32 length;
    if (!take_number(cursor, &length) || length > (size_t)(cursor->end - cursor->at))
        return NULL;
    cursor->at += length;
    return g_strndup((const char *)cursor->at - length, length);
}

void comments_unpack(const guint8 *bytes, size_t count, GPtrArray *comments)
{
    struct cursor cursor = {bytes, bytes + count};
    g_autofree char *vendor = take_text(&cursor);
    guint32 left;
    if (!vendor || !take_number(&cursor, &left))
        return;
    for (char *comment; left > 0 && (comment = take_text(&cursor)); left--)
        g_ptr_array_add(comments, comment);
}

static void add_number(GByteArray *bytes, guint32 number)
{
    g_byte_array_append(bytes, (const guint8 *)&(guint32){GUINT32_TO_LE(number)}, sizeof number);
}

static void add_text(GByteArray *bytes, const char *text)
{
    add_number(bytes, strlen(text));
    g_byte_array_append(bytes, (const guint8 *)text, strlen(text));
}

void comments_pack(const GPtrArray *comments, GByteArray *bytes)
{
    add_text(bytes, VENDOR);
    add_number(bytes, comments->len);
    for (size_t i = 0; i < comments->len; i++)
        add_text(bytes, comments->pdata[i]);
}
