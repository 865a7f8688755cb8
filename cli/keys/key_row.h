/* The grammar of one line of a key-time file, as docs/files.md gives it. */
#pragma once

#include "cli/failure.h"

#define KEY_ROW_MAX_BYTES 4096

/* What the lines so far have said about those that follow. Start with KEY_LAYOUT_INIT. */
struct key_layout {
    bool has_rows;
    bool has_header;
    int time_column, end_column, kind_column; /* -1 unless the header names it */
    double unit_seconds;
    bool uses_decimal_points;
    bool may_group_thousands; /* some time reads like 1,234 */
};

#define KEY_LAYOUT_INIT                                                           \
    {                                                                             \
        .time_column = -1, .end_column = -1, .kind_column = -1, .unit_seconds = 1 \
    }

enum key_row_kind {
    KEY_ROW_NOTHING, /* blank, a comment, a header or an auto-repeat */
    KEY_ROW_TITLE,
    KEY_ROW_DOWN,
    KEY_ROW_UP,
    KEY_ROW_SPAN, /* down, and up again at `end_seconds` */
};

struct key_row {
    enum key_row_kind kind;
    double seconds, end_seconds;
};

/* Changes `line`. The error names neither the file nor the line. */
bool key_row_parse(char *line, struct key_layout *layout, struct key_row *row, GError **error);
