#include "cli/diagnosis/examination.h"

#include "cli/printable.h"

void report(struct examination *examination, enum verdict verdict, const char *subject,
            const char *remedy, const char *format, ...)
{
    static const char *const marks[] = {"ok", "?", "warn", "FAIL"};
    va_list values;
    va_start(values, format);
    g_autofree char *finding = g_strdup_vprintf(format, values);
    va_end(values);
    printf("%-6s%-17s%s\n", marks[verdict], subject, make_printable(finding));
    if (remedy) {
        g_autofree char *command = make_printable(g_strdup(remedy));
        printf("%23s$ %s\n", "", command);
    }
    examination->failures += verdict == FAILURE;
}
