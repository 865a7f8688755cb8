#include "cli/control/daemon_watch.h"

#include <poll.h>
#include <unistd.h>

#define RETRY_MS 2000

static const char *const matches[] = {
    "type='signal',sender='" DAEMON_NAME "',path='" DAEMON_PATH "',member='PropertiesChanged'",
    "type='signal',sender='org.freedesktop.DBus',member='NameOwnerChanged',arg0='" DAEMON_NAME "'",
};

static int note_signal(sd_bus_message *message, void *context, sd_bus_error *problem)
{
    (void)message, (void)problem;
    ((struct daemon_watch *)context)->has_news = true;
    return 0;
}

void daemon_watch_subscribe(struct daemon_watch *watch)
{
    for (size_t is_system = watch->system_only; is_system <= 1; is_system++) {
        sd_bus **bus = &watch->buses[is_system];
        if (*bus)
            continue;
        *bus = open_bus(is_system);
        for (size_t i = 0; *bus && i < G_N_ELEMENTS(matches); i++) {
            if (sd_bus_add_match(*bus, NULL, matches[i], note_signal, watch) < 0)
                *bus = sd_bus_close_unref(*bus);
        }
    }
}

/* Returns the descriptor to wait on, or -1 if the bus is away. */
static int drain(struct daemon_watch *watch, sd_bus **bus)
{
    int result = 0;
    while (*bus && (result = sd_bus_process(*bus, NULL)) > 0)
        continue;
    if (result < 0) {
        *bus = sd_bus_close_unref(*bus);
        watch->has_news = true;
    }
    return *bus ? sd_bus_get_fd(*bus) : -1;
}

bool daemon_watch_wait(struct daemon_watch *watch)
{
    for (watch->has_news = false;;) {
        struct pollfd waited[] = {
            {.fd = drain(watch, &watch->buses[0]), .events = POLLIN},
            {.fd = drain(watch, &watch->buses[1]), .events = POLLIN},
            {.fd = STDOUT_FILENO},
        };
        if (watch->has_news)
            return true;
        bool has_lost_bus = !watch->buses[watch->system_only];
        if (poll(waited, G_N_ELEMENTS(waited), has_lost_bus ? RETRY_MS : -1) == 0)
            return true;
        if (waited[2].revents)
            return false;
    }
}

void daemon_watch_clear(struct daemon_watch *watch)
{
    for (size_t i = 0; i < G_N_ELEMENTS(watch->buses); i++)
        watch->buses[i] = sd_bus_close_unref(watch->buses[i]);
}
