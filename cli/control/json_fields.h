/* Short ways to read JSON objects. */
#pragma once

#include <glib.h>
#include <json.h>
#include <stdbool.h>

/* A member of a JSON object. One that is missing reads as "", 0, false or an empty list. */
const char *text_of(const json_object *object, const char *name);
double number_of(const json_object *object, const char *name);
bool flag_of(const json_object *object, const char *name);
size_t count_of(const json_object *object, const char *name);
json_object *item_of(const json_object *object, const char *name, size_t index);
bool text_is(const json_object *object, const char *name, const char *wanted);

/* On one line. The object owns the text. */
const char *json_line(json_object *object);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)
