#include "cli/control/status_text.h"

#include "cli/printable.h"

const char *status_word(const json_object *properties)
{
    if (!properties)
        return "not-running";
    if (g_str_has_prefix(text_of(properties, "state"), "no-"))
        return text_of(properties, "state");
    if (flag_of(properties, "muted"))
        return "muted";
    if (!flag_of(properties, "enabled"))
        return "off";
    return text_is(properties, "state", "idle") ? "idle" : "on";
}

static char *describe_state(const json_object *properties)
{
    const char *activity = "cleaning";
    if (text_is(properties, "state", "no-pipewire"))
        activity = "waiting for PipeWire";
    else if (text_is(properties, "state", "no-microphone"))
        activity = "silent, for want of a microphone";
    else if (flag_of(properties, "muted"))
        activity = "muted";
    else if (text_is(properties, "state", "idle"))
        activity = "idle, with the microphone closed";
    else if (!flag_of(properties, "enabled"))
        activity = "passing the sound through";
    return g_strdup_printf("%s; %s", flag_of(properties, "enabled") ? "on" : "off", activity);
}

char *describe_microphone(const json_object *properties)
{
    const char *name = text_of(properties, "microphone");
    const char *requested = text_of(properties, "requested_microphone");
    if (!*name)
        return *requested ? g_strdup_printf("none; '%s' is missing", requested) : g_strdup("none");
    return g_strdup_printf("%s (%s), %s", text_of(properties, "microphone_description"), name,
                           *requested ? "as chosen" : "following the default");
}

char *describe_recorders(const json_object *properties)
{
    if (count_of(properties, "recorders") == 0)
        return g_strdup(flag_of(properties, "is_default")
                            ? "nothing; Clean Mic is the default source"
                            : "nothing; choose \"Clean Mic\" as the microphone in your app");
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < count_of(properties, "recorders"); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "",
                               json_object_get_string(item_of(properties, "recorders", i)));
    return g_string_free(names, false);
}

static char *describe_method(const json_object *properties)
{
    return g_strdup_printf("%s, at strength %g", text_of(properties, "method"),
                           number_of(properties, "strength"));
}

static char *describe_keys(const json_object *properties)
{
    double keyboards = number_of(properties, "keyboards");
    if (text_is(properties, "key_service", "connected"))
        return g_strdup_printf("%.0f keyboard%s readable; %.0f events so far", keyboards,
                               keyboards == 1 ? "" : "s", number_of(properties, "key_events"));
    if (text_is(properties, "key_service", "unused"))
        return g_strdup_printf("read only while something records; %.0f events so far",
                               number_of(properties, "key_events"));
    return g_strdup_printf("%s, so strokes are found by sound", text_of(properties, "key_service"));
}

static char *describe_strokes(const json_object *properties)
{
    double strokes = number_of(properties, "strokes"), lag = 1e3 * number_of(properties, "lag");
    if (!flag_of(properties, "lag_known"))
        return g_strdup_printf("%.0f treated", strokes);
    return g_strdup_printf("%.0f treated; heard %.0f ms %s their events", strokes, ABS(lag),
                           lag < 0 ? "before" : "after");
}

static char *describe_bone_sensor(const json_object *properties)
{
    if (text_is(properties, "bone_sensor", "off"))
        return NULL;
    if (text_is(properties, "bone_sensor", "in-use"))
        return g_strdup_printf("in use, %+.0f ms from the microphone",
                               1e3 * number_of(properties, "bone_offset"));
    if (text_is(properties, "bone_sensor", "ready"))
        return g_strdup("ready");
    return g_strdup_printf("%s, so only the microphone is used",
                           text_of(properties, "bone_sensor"));
}

static char *describe_delay(const json_object *properties)
{
    return g_strdup_printf("%.0f ms", 1e3 * number_of(properties, "delay"));
}

static char *describe_load(const json_object *properties)
{
    return g_strdup_printf("%.2f%% of a core; %.0f missed cycles",
                           100 * number_of(properties, "load"),
                           number_of(properties, "missed_cycles"));
}

static char *describe_problem(const json_object *properties)
{
    return g_strdup(text_of(properties, "problem"));
}

static char *describe_last_error(const json_object *properties)
{
    const char *last = text_of(properties, "last_error");
    return text_is(properties, "problem", last) ? NULL : g_strdup(last);
}

char *status_report(const json_object *properties)
{
    static const struct {
        const char *label;
        char *(*describe)(const json_object *properties);
    } rows[] = {
        {"Clean Mic:", describe_state},
        {"Microphone:", describe_microphone},
        {"Recording:", describe_recorders},
        {"Method:", describe_method},
        {"Keys:", describe_keys},
        {"Strokes:", describe_strokes},
        {"Bone sensor:", describe_bone_sensor},
        {"Delay:", describe_delay},
        {"Load:", describe_load},
        {"Problem:", describe_problem},
        {"Last error:", describe_last_error},
    };
    GString *report = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *text = rows[i].describe(properties);
        if (text && *text)
            g_string_append_printf(report, "%s%-13s%s", i ? "\n" : "", rows[i].label,
                                   make_printable(text));
    }
    return g_string_free(report, false);
}
