/* Admits clients, and decides what each is told. Ends the loop once nobody is connected. */
#pragma once

#include "input/service/devices.h"
#include "input/service/seats.h"

struct clients {
    /* Set by the caller; the rest starts zeroed. */
    const struct devices *devices;
    const struct seats *seats;
    uid_t named_account; /* served at every seat without a login there, or NO_USER */

    LIST_HEAD(, client) list;
    sd_event *loop;
    sd_event_source *listener;
    sd_event_source *idle_timer;
};

/* Returns 0 or a negative errno. clients_stop() is due either way. */
int clients_start(struct clients *clients, sd_event *loop, int listening_fd);
void clients_stop(struct clients *clients);

/* The context is a struct clients. */
void clients_send_stroke(void *context, const struct device *device,
                         const struct keys_event *stroke);
void clients_update_status(void *context);
