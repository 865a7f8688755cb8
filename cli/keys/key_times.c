#include "cli/keys/key_times.h"

#include "cli/keys/key_row.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define MAX_SECONDS 4e12 /* what struct key_time can hold; far outside any recording */
#define MAX_LINE_BYTES 4096
#define MAX_TITLE_LINES 1000
#define UNIX_TIME_IN_2001 1e9

struct text_reader {
    FILE *stream;
    enum { BYTES, UTF16_LE, UTF16_BE } encoding;
    bool after_return;
};

static const struct key_time *time_at(const GArray *times, size_t index)
{
    return &g_array_index(times, struct key_time, index);
}

static double seconds_at(const GArray *times, size_t index)
{
    return (double)time_at(times, index)->microseconds / G_USEC_PER_SEC;
}

/* Spreadsheets save "Unicode text" as UTF-16 behind a byte-order mark. */
static struct text_reader begin_text(FILE *stream)
{
    struct text_reader reader = {.stream = stream};
    int first = getc(stream);
    if (first == 0xff || first == 0xfe) {
        reader.encoding = first == 0xff ? UTF16_LE : UTF16_BE;
        getc(stream);
    } else {
        ungetc(first, stream);
    }
    return reader;
}

/* Only ASCII means anything here, so of UTF-16 the rest becomes a question mark. */
static int next_character(const struct text_reader *reader)
{
    int first = getc_unlocked(reader->stream);
    if (reader->encoding == BYTES || first == EOF)
        return first;
    int second = getc_unlocked(reader->stream);
    if (second == EOF)
        return EOF;
    int unit = reader->encoding == UTF16_LE ? second << 8 | first : first << 8 | second;
    return unit < 0x80 ? unit : '?';
}

enum line_result { LINE_READ, LINE_NONE, LINE_NOT_TEXT };

static enum line_result read_line(struct text_reader *reader, char line[MAX_LINE_BYTES])
{
    size_t length = 0;
    int character = next_character(reader);
    if (character == '\n' && reader->after_return)
        character = next_character(reader);
    if (character == EOF)
        return LINE_NONE;
    for (; character != EOF && character != '\n' && character != '\r';
         character = next_character(reader)) {
        if (character == '\0' || length + 1 == MAX_LINE_BYTES)
            return LINE_NOT_TEXT;
        line[length++] = (char)(character < ' ' && character != '\t' ? ' ' : character);
    }
    line[length] = '\0';
    reader->after_return = character == '\r';
    return LINE_READ;
}

/* Undoes what word processors and input methods make of blanks, digits and quotes, and drops a
 * byte-order mark. */
static char *plain_copy(const char *line)
{
    if (g_str_is_ascii(line))
        return g_strdup(line);
    static const char *const lookalikes[][2] = {
        {"\ufeff", ""}, {"\u200b", ""}, {"\u2212", "-"}, {"\u201c", "\""}, {"\u201d", "\""}};
    g_autofree char *valid = g_utf8_make_valid(line, -1);
    g_autofree char *normal = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    GString *plain = g_string_new(normal);
    for (size_t i = 0; i < G_N_ELEMENTS(lookalikes); i++)
        g_string_replace(plain, lookalikes[i][0], lookalikes[i][1], 0);
    return g_string_free(plain, false);
}

void key_times_add(GArray *times, double seconds, bool down)
{
    struct key_time time = {llround(CLAMP(seconds, -MAX_SECONDS, MAX_SECONDS) * G_USEC_PER_SEC),
                            down};
    g_array_append_val(times, time);
}

static bool add_row(GArray *times, const struct key_row *row, GError **error)
{
    if (row->has_press)
        key_times_add(times, row->press_seconds, true);
    if (row->has_release)
        key_times_add(times, row->release_seconds, false);
    return times->len <= KEY_TIMES_MAX_COUNT ||
           fail(error, "the limit is %d key times", KEY_TIMES_MAX_COUNT);
}

static bool read_rows(FILE *stream, const char *name, GArray *times, GError **error)
{
    struct text_reader reader = begin_text(stream);
    struct key_layout layout = {.header = KEY_HEADER_NONE};
    size_t number = 1, titles = 0, first_title = 0;
    char line[MAX_LINE_BYTES];
    for (enum line_result result; titles <= MAX_TITLE_LINES; number++) {
        if ((result = read_line(&reader, line)) == LINE_NONE)
            break;
        if (result == LINE_NOT_TEXT)
            return fail(error,
                        "%s, line %zu: this is not text, or is over %d bytes long. Save the key "
                        "times as text or CSV.",
                        name, number, MAX_LINE_BYTES);
        g_autofree char *plain = plain_copy(line);
        struct key_row row;
        if (!key_row_parse(plain, &layout, &row, error) || !add_row(times, &row, error)) {
            g_prefix_error(error, "%s, line %zu: ", name, number);
            return false;
        }
        if (row.is_title && titles++ == 0)
            first_title = number;
    }
    if (ferror(stream))
        return fail(error, "cannot read %s: %s", name, g_strerror(errno));
    if (titles > MAX_TITLE_LINES || (titles > 0 && !layout.has_rows && !layout.header.count))
        return fail(error, "%s, line %zu: there is text but no key time, such as '1.25 down'", name,
                    first_title);
    return true;
}

static int compare_times(const void *one, const void *other)
{
    const struct key_time *first = one, *second = other;
    if (first->microseconds != second->microseconds)
        return first->microseconds < second->microseconds ? -1 : 1;
    return second->down - first->down;
}

void key_times_sort(GArray *times)
{
    for (size_t i = 1; i < times->len; i++) {
        if (compare_times(time_at(times, i - 1), time_at(times, i)) > 0) {
            g_array_sort(times, compare_times);
            break;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < times->len; i++) {
        if (kept == 0 || compare_times(time_at(times, kept - 1), time_at(times, i)) != 0)
            g_array_index(times, struct key_time, kept++) = *time_at(times, i);
    }
    g_array_set_size(times, kept);
}

static bool check_density(const GArray *times, const char *name, GError **error)
{
    for (size_t i = KEY_TIMES_MAX_PER_SECOND; i < times->len; i++) {
        double start = seconds_at(times, i - KEY_TIMES_MAX_PER_SECOND);
        if (seconds_at(times, i) - start < 1)
            return fail(error,
                        "%s passes the limit of %d key times a second at %.3f s. Are they in "
                        "seconds?",
                        name, KEY_TIMES_MAX_PER_SECOND, start);
    }
    return true;
}

GArray *key_times_parse(FILE *stream, const char *name, GError **error)
{
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(struct key_time));
    if (!read_rows(stream, name, times, error))
        return NULL;
    key_times_sort(times);
    return check_density(times, name, error) ? g_steal_pointer(&times) : NULL;
}

GArray *key_times_load(const char *path, GError **error)
{
    if (strcmp(path, "-") == 0)
        return key_times_parse(stdin, "standard input", error);
    FILE *stream = fopen(path, "re");
    if (!stream) {
        (void)fail(error, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    GArray *times = key_times_parse(stream, path, error);
    fclose(stream);
    return times;
}

void key_times_write(const GArray *times, FILE *stream)
{
    for (size_t i = 0; i < times->len; i++)
        fprintf(stream, "%.6f\t%s\n", seconds_at(times, i),
                time_at(times, i)->down ? "down" : "up");
}

size_t key_times_count_outside(const GArray *times, double recording_seconds)
{
    size_t count = 0;
    for (size_t i = 0; i < times->len; i++)
        count += seconds_at(times, i) < 0 || seconds_at(times, i) > recording_seconds;
    return count;
}

/* Nobody types this slowly, so a few that happen to fall inside do not excuse the rest. */
static bool are_mostly_seconds_apart(const GArray *times)
{
    size_t close = 0;
    for (size_t i = 1; i < times->len; i++)
        close += seconds_at(times, i) - seconds_at(times, i - 1) < 10;
    return times->len > 1 && close * 4 < times->len;
}

bool key_times_check_fit(const GArray *times, const char *name, double recording_seconds,
                         GError **error)
{
    size_t outside = key_times_count_outside(times, recording_seconds);
    if (outside == 0)
        return true;
    double first = seconds_at(times, 0), last = seconds_at(times, times->len - 1);
    bool fits_as_milliseconds = last > 0 && last / 1000 <= recording_seconds + 1;
    if (outside < times->len &&
        !(fits_as_milliseconds && outside > times->len / 2 && are_mostly_seconds_apart(times)))
        return true;

    const char *cause = "Are they milliseconds, wall-clock time, or from another recording?";
    if (fits_as_milliseconds && are_mostly_seconds_apart(times))
        cause = "They look like milliseconds: divide them by 1000, or add the header 'time (ms)'.";
    else if (first >= UNIX_TIME_IN_2001 ||
             (last / 1000 > recording_seconds && last - first < recording_seconds))
        cause = "They look like wall-clock time: subtract the time at which the recording began.";
    return fail(error,
                "the times in %s run from %.3f to %.3f s, but the recording ends at %.3f s. %s",
                name, first, last, recording_seconds, cause);
}
