#include "cli/control/json_fields.h"

#include <string.h>

const char *text_of(const json_object *object, const char *name)
{
    const char *text = json_object_get_string(json_object_object_get(object, name));
    return text ? text : "";
}

double number_of(const json_object *object, const char *name)
{
    return json_object_get_double(json_object_object_get(object, name));
}

bool flag_of(const json_object *object, const char *name)
{
    return json_object_get_boolean(json_object_object_get(object, name));
}

size_t count_of(const json_object *object, const char *name)
{
    const json_object *list = json_object_object_get(object, name);
    return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

json_object *item_of(const json_object *object, const char *name, size_t index)
{
    return json_object_array_get_idx(json_object_object_get(object, name), index);
}

bool text_is(const json_object *object, const char *name, const char *wanted)
{
    return strcmp(text_of(object, name), wanted) == 0;
}

const char *json_line(json_object *object)
{
    return json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE);
}
