#include "cli/control/bus_json.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

static char *snake_case(const char *name)
{
    GString *snake = g_string_new(NULL);
    for (const char *at = name; *at; at++) {
        if (at > name && g_ascii_isupper(*at))
            g_string_append_c(snake, '_');
        g_string_append_c(snake, g_ascii_tolower(*at));
    }
    return g_string_free(snake, false);
}

static json_object *short_double(double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, "%.6g", value);
    return isfinite(value) ? json_object_new_double_s(value, text) : NULL;
}

static json_object *read_source(sd_bus_message *message)
{
    const char *name = "", *description = "";
    int is_muted = 0;
    sd_bus_message_read(message, "(ssb)", &name, &description, &is_muted);
    json_object *source = json_object_new_object();
    json_object_object_add(source, "name", json_object_new_string(name));
    json_object_object_add(source, "description", json_object_new_string(description));
    json_object_object_add(source, "muted", json_object_new_boolean(is_muted));
    return source;
}

/* A type that the interface does not use is skipped, and becomes null. */
static json_object *read_item(sd_bus_message *message, const char *type)
{
    if (strcmp(type, "(ssb)") == 0)
        return read_source(message);
    union {
        const char *text;
        int flag;
        double real;
        uint32_t small;
        uint64_t large;
    } value;
    if (!strchr("sbdut", *type) || sd_bus_message_read_basic(message, *type, &value) <= 0) {
        sd_bus_message_skip(message, type);
        return NULL;
    }
    switch (*type) {
    case 's':
        return json_object_new_string(value.text);
    case 'b':
        return json_object_new_boolean(value.flag);
    case 'd':
        return short_double(value.real);
    default:
        return json_object_new_uint64(*type == 'u' ? value.small : value.large);
    }
}

static json_object *read_value(sd_bus_message *message, const char *type)
{
    if (*type != 'a' || sd_bus_message_enter_container(message, 'a', type + 1) <= 0)
        return read_item(message, type);
    json_object *list = json_object_new_array();
    while (sd_bus_message_at_end(message, false) == 0)
        json_object_array_add(list, read_item(message, type + 1));
    sd_bus_message_exit_container(message);
    return list;
}

json_object *properties_to_json(sd_bus_message *reply)
{
    json_object *properties = json_object_new_object();
    const char *name, *type;
    sd_bus_message_enter_container(reply, 'a', "{sv}");
    while (sd_bus_message_enter_container(reply, 'e', "sv") > 0 &&
           sd_bus_message_read_basic(reply, 's', &name) > 0 &&
           sd_bus_message_peek_type(reply, NULL, &type) > 0 &&
           sd_bus_message_enter_container(reply, 'v', type) > 0) {
        g_autofree char *key = snake_case(name);
        json_object_object_add(properties, key, read_value(reply, type));
        sd_bus_message_exit_container(reply);
        sd_bus_message_exit_container(reply);
    }
    return properties;
}
