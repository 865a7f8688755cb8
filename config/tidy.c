#include "config/tidy.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "config/text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_GROWTH 4 /* "=" becomes "=\"\"", and a bare backslash in a list gains three */

static const struct quotes {
    const char *open;
    const char *close;
} all_quotes[] = {{"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}, {"„", "“"}, {"”", "”"}};

struct scanner {
    const char *in;
    char *out;
    struct tidy_error *error; /* its line is the current one */
};

static bool refuse(struct scanner *scanner, const char *reason)
{
    scanner->error->reason = reason;
    return false;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool take(struct scanner *scanner, const char *prefix)
{
    bool found = starts_with(scanner->in, prefix);
    if (found)
        scanner->in += strlen(prefix);
    return found;
}

static bool at_line_end(const struct scanner *scanner)
{
    return strchr("\r\n", *scanner->in) != NULL;
}

static bool take_line_end(struct scanner *scanner)
{
    if (!take(scanner, "\r\n") && !take(scanner, "\n") && !take(scanner, "\r"))
        return false;
    *scanner->out++ = '\n';
    scanner->error->line++;
    return true;
}

static bool take_space(struct scanner *scanner)
{
    return take(scanner, " ") || take(scanner, "\t") || take(scanner, NO_BREAK_SPACE) ||
           take(scanner, BYTE_ORDER_MARK);
}

static bool skip_block_comment(struct scanner *scanner)
{
    const char *end = strstr(scanner->in, "*/");
    if (!end)
        return refuse(scanner, "this comment is never closed with */");
    while (scanner->in < end) {
        if (!take_line_end(scanner))
            scanner->in++;
    }
    scanner->in = end + 2;
    return true;
}

/* Skips spaces, comments and line ends. */
static bool skip_gap(struct scanner *scanner)
{
    for (;;) {
        if (take(scanner, "#") || take(scanner, "//")) {
            scanner->in += strcspn(scanner->in, "\r\n");
        } else if (take(scanner, "/*")) {
            if (!skip_block_comment(scanner))
                return false;
        } else if (!take_space(scanner) && !take_line_end(scanner)) {
            return true;
        }
    }
}

static void copy_escaped(struct scanner *scanner)
{
    if (*scanner->in == '"' || *scanner->in == '\\')
        *scanner->out++ = '\\';
    *scanner->out++ = *scanner->in++;
}

static const struct quotes *find_quotes(const char *text)
{
    for (size_t i = 0; i < sizeof all_quotes / sizeof *all_quotes; i++) {
        if (starts_with(text, all_quotes[i].open))
            return &all_quotes[i];
    }
    return NULL;
}

static bool copy_quoted(struct scanner *scanner, const struct quotes *quotes)
{
    take(scanner, quotes->open);
    while (!take(scanner, quotes->close)) {
        if (at_line_end(scanner))
            return refuse(scanner, "the closing quote is missing");
        if (starts_with(scanner->in, "\\\"") || starts_with(scanner->in, "\\\\"))
            scanner->in++;
        if (take(scanner, NO_BREAK_SPACE))
            *scanner->out++ = ' ';
        else
            copy_escaped(scanner);
    }
    return true;
}

/* "Headset #2" is a name, not a name and a comment. */
static bool at_comment(const char *text)
{
    return (text[0] == '#' && !isdigit((unsigned char)text[1])) || starts_with(text, "//") ||
           starts_with(text, "/*");
}

static bool copy_bare(struct scanner *scanner, const char *enders)
{
    char *end = scanner->out;
    while (!at_line_end(scanner) && !strchr(enders, *scanner->in) && !at_comment(scanner->in)) {
        if (*scanner->in == '"')
            return refuse(scanner, "the opening quote is missing");
        if (take_space(scanner)) {
            *scanner->out++ = ' ';
        } else {
            copy_escaped(scanner);
            end = scanner->out;
        }
    }
    scanner->out = end;
    return true;
}

static bool copy_scalar(struct scanner *scanner, const char *enders)
{
    const struct quotes *quotes = find_quotes(scanner->in);
    *scanner->out++ = '"';
    bool copied = quotes ? copy_quoted(scanner, quotes) : copy_bare(scanner, enders);
    *scanner->out++ = '"';
    return copied;
}

static bool copy_list(struct scanner *scanner, const char *close, const char *enders)
{
    unsigned first_line = scanner->error->line;
    bool separated = true;
    *scanner->out++ = '[';
    for (unsigned count = 0; skip_gap(scanner); count++) {
        if (take(scanner, close)) {
            *scanner->out++ = ']';
            return true;
        }
        if (!separated || *scanner->in == '\0') {
            scanner->error->line = *scanner->in ? scanner->error->line : first_line;
            return refuse(scanner, "a list needs commas between its names, and a closing bracket");
        }
        if (count > 0)
            *scanner->out++ = ',';
        if (!copy_scalar(scanner, enders) || !skip_gap(scanner))
            return false;
        separated = take(scanner, ",");
    }
    return false;
}

static bool copy_value(struct scanner *scanner)
{
    /* Only a quote or a bracket may open a value on a later line. */
    struct scanner before = *scanner;
    unsigned line = scanner->error->line;
    if (!skip_gap(scanner))
        return false;
    if (take(scanner, "["))
        return copy_list(scanner, "]", ",]");
    if (take(scanner, "("))
        return copy_list(scanner, ")", ",)");
    if (*scanner->in == '{')
        return refuse(scanner, "there are no groups; write each setting as name = value");
    if (scanner->error->line != line && !find_quotes(scanner->in)) {
        *scanner = before;
        scanner->error->line = line;
        scanner->out = stpcpy(scanner->out, "\"\"");
        return true;
    }
    return copy_scalar(scanner, ";");
}

static bool copy_setting(struct scanner *scanner)
{
    if (*scanner->in == '@')
        return refuse(scanner, "@include is not supported; put the settings in this file");
    if (*scanner->in == '[')
        return refuse(scanner, "there are no sections; remove this line");
    if (find_quotes(scanner->in))
        return refuse(scanner,
                      "only a value takes quotes, and a list needs brackets: [\"a\", \"b\"]");
    if (!isalpha((unsigned char)*scanner->in))
        return refuse(scanner, "expected name = value, or # before a comment");
    while (isalnum((unsigned char)*scanner->in) || *scanner->in == '_' || *scanner->in == '-')
        *scanner->out++ = *scanner->in++;
    while (take_space(scanner)) {
    }
    if (!take(scanner, "=") && !take(scanner, ":"))
        return refuse(scanner, "expected name = value, or # before a comment");
    *scanner->out++ = '=';
    if (!copy_value(scanner) || !skip_gap(scanner))
        return false;
    (void)(take(scanner, ";") || take(scanner, ","));
    return true;
}

static bool copy_settings(struct scanner *scanner)
{
    while (skip_gap(scanner)) {
        if (*scanner->in == '\0')
            return true;
        if (!copy_setting(scanner))
            return false;
    }
    return false;
}

char *tidy_settings_text(const char *text, size_t size, struct tidy_error *error)
{
    *error = (struct tidy_error){1, "out of memory"};
    if (memchr(text, '\0', size)) {
        error->reason = "this is UTF-16, or holds a NUL byte; save it as plain UTF-8 text";
        return NULL;
    }
    char *terminated = strndup(text, size);
    char *tidied = malloc(size * MAX_GROWTH + 1);
    struct scanner scanner = {terminated, tidied, error};
    if (terminated && tidied && copy_settings(&scanner)) {
        *scanner.out = '\0';
    } else {
        free(tidied);
        tidied = NULL;
    }
    free(terminated);
    return tidied;
}
