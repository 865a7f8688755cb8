/* The little that outlives the daemon: two node names, each a file of one line, and a lock. */
#pragma once

#include <stdbool.h>

#include "config/settings.h"

enum store_lifetime { STORE_UNTIL_LOGOUT, STORE_FOR_GOOD };

struct stored_name {
    enum store_lifetime lifetime;
    const char *file;
    char value[SETTINGS_NAME_SIZE];
};

/* A missing file reads as empty. */
void store_load(struct stored_name *name);
/* Writes only a change. If that fails, the value lasts until the daemon exits. */
void store_set(struct stored_name *name, const char *value);

/* Held until the process ends. False if another process holds it. */
bool store_take_lock(void);
