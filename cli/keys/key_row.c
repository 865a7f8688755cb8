#include "cli/keys/key_row.h"

#include "cli/keys/fields.h"
#include "cli/keys/time_text.h"

#include <string.h>

/* What a line's fields hold, once they are sorted into times and words. */
struct reading {
    int time_count;
    struct time_text times[MAX_FIELDS];
    const char *time_texts[MAX_FIELDS];
    bool has_kind;
    enum key_row_kind kind;
    bool has_two_kinds;
    const char *other_word; /* the first */
};

static bool is_among(const char *word, const char *const *names)
{
    for (; *names; names++) {
        if (g_ascii_strcasecmp(word, *names) == 0)
            return true;
    }
    return false;
}

#define IS_AMONG(word, ...) is_among(word, (const char *const[]){__VA_ARGS__, NULL})

static bool parse_kind(const char *word, enum key_row_kind *kind)
{
    if (g_ascii_strncasecmp(word, "key", 3) == 0)
        word += 3 + strspn(word + 3, " _-");
    if (IS_AMONG(word, "down", "press", "pressed"))
        *kind = KEY_ROW_DOWN;
    else if (IS_AMONG(word, "up", "release", "released"))
        *kind = KEY_ROW_UP;
    else if (IS_AMONG(word, "repeat", "hold"))
        *kind = KEY_ROW_NOTHING;
    else
        return false;
    return true;
}

/* As evdev numbers them. */
static bool parse_numbered_kind(const char *word, enum key_row_kind *kind)
{
    if (IS_AMONG(word, "1", "true"))
        *kind = KEY_ROW_DOWN;
    else if (IS_AMONG(word, "0", "false"))
        *kind = KEY_ROW_UP;
    else if (IS_AMONG(word, "2"))
        *kind = KEY_ROW_NOTHING;
    else
        return false;
    return true;
}

static void name_column(const char *name, int column, struct key_layout *header)
{
    g_auto(GStrv) words = g_strsplit_set(name, " _-/()[]", 0);
    bool is_time = false, is_end = false, is_kind = false;
    double unit = 0;
    for (char **word = words; *word; word++) {
        unit = unit ? unit : unit_in_seconds(*word);
        is_time |= IS_AMONG(*word, "time", "times", "timestamp", "t", "start", "onset");
        is_end |= IS_AMONG(*word, "end", "stop");
        is_kind |= IS_AMONG(*word, "event", "kind", "type", "state", "action", "direction", "edge",
                            "value", "down");
    }
    if (is_end && header->end_column < 0) {
        header->end_column = column;
    } else if ((is_time || unit) && header->time_column < 0) {
        header->time_column = column;
        header->unit_seconds = unit ? unit : 1;
    } else if (is_kind && header->kind_column < 0) {
        header->kind_column = column;
    }
}

/* "Time (ms) Event" has two columns, though blanks make three fields of it. */
static bool is_bracketed(const char *field)
{
    return *field == '(' || *field == '[';
}

static bool parse_header(const struct fields *fields, struct key_layout *layout)
{
    struct key_layout header = KEY_LAYOUT_INIT;
    for (int i = 0, column = 0; i < fields->count; i++, column++) {
        if (strpbrk(fields->text[i], "0123456789") && header.time_column < 0)
            return false;
        bool has_unit = i + 1 < fields->count && is_bracketed(fields->text[i + 1]);
        g_autofree char *name =
            g_strconcat(fields->text[i], " ", has_unit ? fields->text[i + 1] : NULL, NULL);
        name_column(name, column, &header);
        i += has_unit;
    }
    /* Among blanks, one such word in a sentence is a title. */
    bool is_prose = fields->separator == ' ' && header.kind_column < 0 && header.end_column < 0 &&
                    header.time_column > 0;
    if (header.time_column < 0 || is_prose)
        return false;
    layout->has_header = true;
    layout->time_column = header.time_column;
    layout->end_column = header.end_column;
    layout->kind_column = header.kind_column;
    layout->unit_seconds = header.unit_seconds;
    return true;
}

static bool add_time(struct reading *reading, const char *text)
{
    if (!time_text_parse(text, &reading->times[reading->time_count]))
        return false;
    reading->time_texts[reading->time_count++] = text;
    return true;
}

static void add_word(struct reading *reading, const char *word)
{
    enum key_row_kind kind;
    if (parse_kind(word, &kind)) {
        reading->has_two_kinds |= reading->has_kind && kind != reading->kind;
        reading->has_kind = true;
        reading->kind = kind;
    } else if (*word && !reading->other_word) {
        reading->other_word = word;
    }
}

static struct reading read_fields(const struct fields *fields)
{
    struct reading reading = {0};
    for (int i = 0; i < fields->count; i++) {
        const char *text = fields->text[i];
        if (reading.time_count == 1 && unit_in_seconds(text) && fields->separator == ' ' &&
            reading.time_texts[0] == fields->text[i - 1])
            reading.times[0].unit_seconds = unit_in_seconds(text);
        else if (!add_time(&reading, text))
            add_word(&reading, text);
    }
    return reading;
}

static const char *field_at(const struct fields *fields, int column)
{
    return column >= 0 && column < fields->count ? fields->text[column] : "";
}

static bool fail_as_no_time(const char *text, GError **error)
{
    return fail(error,
                "'%s' is not a time. Count seconds from the start of the recording, as in "
                "'1.25 down'.",
                text);
}

static bool fail_as_ambiguous(const struct reading *reading, GError **error)
{
    return fail(error,
                "cannot tell whether '%s' and '%s' are one time or two columns. Separate the "
                "columns with tabs or semicolons, and name them in a header: 'time' and 'event'.",
                reading->time_texts[0], reading->time_texts[1]);
}

/* "1,25,down" is 1.25 s, or 1 s and something else. */
static bool may_be_one_number(const struct fields *fields, const struct reading *reading)
{
    return fields->separator == ',' && reading->time_count >= 2 &&
           !reading->times[0].decimal_mark && !reading->times[1].decimal_mark;
}

static bool read_named_columns(const struct fields *fields, const struct key_layout *layout,
                               struct reading *reading, GError **error)
{
    const char *time = field_at(fields, layout->time_column);
    const char *kind = field_at(fields, layout->kind_column);
    const char *end = field_at(fields, layout->end_column);
    bool is_next_named = layout->end_column == layout->time_column + 1;
    struct reading neighbours = {0};
    add_time(&neighbours, time);
    add_time(&neighbours, field_at(fields, layout->time_column + 1));
    int named_columns = 1 + MAX(layout->time_column, MAX(layout->kind_column, layout->end_column));
    if (may_be_one_number(fields, &neighbours) && !is_next_named && fields->count > named_columns)
        return fail_as_ambiguous(&neighbours, error);

    struct reading named = {0};
    if (!add_time(&named, time))
        return fail_as_no_time(time, error);
    if (*end && !add_time(&named, end))
        return fail_as_no_time(end, error);
    named.has_kind = parse_kind(kind, &named.kind) || parse_numbered_kind(kind, &named.kind);
    if (*kind && !named.has_kind && !*end)
        return fail(error, "'%s' is neither down nor up", kind);
    if (layout->kind_column < 0 && reading->has_kind) {
        named.has_kind = true;
        named.kind = reading->kind;
    }
    *reading = named;
    return true;
}

/* Audacity gives each label a start and an end, with decimals, and then any text. */
static bool is_label(const struct fields *fields, const struct reading *reading)
{
    return reading->time_count >= 2 && reading->time_texts[1] == fields->text[1] &&
           ((reading->times[0].decimal_mark && reading->times[1].decimal_mark) ||
            strcmp(fields->text[0], fields->text[1]) == 0);
}

static bool read_unnamed_columns(const struct fields *fields, struct reading *reading,
                                 GError **error)
{
    if (reading->time_count == 0)
        return fail_as_no_time(reading->other_word ? reading->other_word : fields->text[0], error);
    if (may_be_one_number(fields, reading))
        return fail_as_ambiguous(reading, error);
    if (reading->time_count == 2 && !reading->has_kind && !reading->other_word &&
        parse_numbered_kind(reading->time_texts[1], &reading->kind)) {
        reading->has_kind = true;
        reading->time_count = 1;
    } else if (is_label(fields, reading)) {
        reading->time_count = 2;
    } else if (reading->time_count > 1) {
        return fail(error,
                    "cannot tell whether '%s' or '%s' is the time. Name that column 'time' "
                    "in a header.",
                    reading->time_texts[0], reading->time_texts[1]);
    } else if (reading->other_word && !reading->has_kind) {
        return fail(error, "'%s' is neither down nor up", reading->other_word);
    }
    return !reading->has_two_kinds ||
           fail(error, "it says both down and up. Name the right column 'event' in a header.");
}

static double in_seconds(const struct time_text *time, const struct key_layout *layout)
{
    return time->value * (time->unit_seconds ? time->unit_seconds : layout->unit_seconds);
}

static bool make_row(const struct reading *reading, struct key_layout *layout, struct key_row *row,
                     GError **error)
{
    layout->has_rows = true;
    layout->uses_decimal_points |= reading->times[0].decimal_mark == '.';
    layout->may_group_thousands |= reading->times[0].may_be_grouped;
    if (layout->uses_decimal_points && layout->may_group_thousands)
        return fail(error,
                    "with '%s' the file has times like both 1.5 and 1,234, so a comma may mark "
                    "thousands or decimals. Write them all one way.",
                    reading->time_texts[0]);

    row->seconds = in_seconds(&reading->times[0], layout);
    row->end_seconds = in_seconds(&reading->times[reading->time_count - 1], layout);
    if (row->end_seconds < row->seconds)
        return fail(error, "the label ends at %s, before it starts at %s", reading->time_texts[1],
                    reading->time_texts[0]);
    if (reading->has_kind)
        row->kind = reading->kind;
    else
        row->kind = row->end_seconds > row->seconds ? KEY_ROW_SPAN : KEY_ROW_DOWN;
    return true;
}

static void cut_comment(char *line)
{
    char *start = line + strspn(line, " \t\"");
    /* After a backslash Audacity gives a label's frequencies. */
    if (*start == '\\' || g_str_has_prefix(start, "//") || *start == '%')
        *line = '\0';
    for (char *mark = line; (mark = strchr(mark, '#')); mark++) {
        bool heads_a_column = mark == line && mark[1] && strchr("\t,;", mark[1]);
        if (!heads_a_column && (mark == start || g_ascii_isspace(mark[-1]))) {
            *mark = '\0';
            return;
        }
    }
}

/* Before the first row, text is a title unless it looks like a row with a mistake in it. */
static bool is_title(const struct fields *fields, const struct reading *reading)
{
    bool starts_with_time = reading->time_count > 0 && reading->time_texts[0] == fields->text[0];
    if (!reading->has_kind)
        return reading->other_word && !(starts_with_time && reading->times[0].decimal_mark) &&
               !is_label(fields, reading);
    return reading->time_count == 0 &&
           !(fields->count == 2 && strpbrk(fields->text[0], "0123456789"));
}

bool key_row_parse(char *line, struct key_layout *layout, struct key_row *row, GError **error)
{
    *row = (struct key_row){.kind = KEY_ROW_NOTHING};
    cut_comment(line);
    if (!line[strspn(line, " \t,;|\"-=_*:")])
        return true;
    struct fields fields = fields_split(line);
    if (fields.count == 0)
        return true;
    struct reading reading = read_fields(&fields);
    if (reading.time_count == 0 && parse_header(&fields, layout))
        return true;

    struct time_text time;
    bool has_named_time = time_text_parse(field_at(&fields, layout->time_column), &time);
    if (!layout->has_rows && !has_named_time && is_title(&fields, &reading)) {
        row->kind = KEY_ROW_TITLE;
        return true;
    }
    /* A title may hold a word such as "times", so a lone name does not bind the rows. */
    bool is_named = has_named_time || layout->kind_column >= 0;
    bool is_read = is_named ? read_named_columns(&fields, layout, &reading, error)
                            : read_unnamed_columns(&fields, &reading, error);
    return is_read && make_row(&reading, layout, row, error);
}
