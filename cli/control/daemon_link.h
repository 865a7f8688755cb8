/* The daemon's D-Bus interface, as docs/dbus.md describes it. */
#pragma once

#include "cli/command.h"
#include "cli/control/json_fields.h"

#include <systemd/sd-bus.h>

#define DAEMON_NAME "org.cleanmic.Daemon1"
#define DAEMON_PATH "/org/cleanmic/Daemon1"
#define START_USER_DAEMON "systemctl --user enable --now cleanmic"
#define START_SYSTEM_DAEMON "sudo systemctl enable --now cleanmic-system"

#define SYSTEM_OPTION(flag) \
    FLAG_OPTION("system", flag, "Use the system-wide daemon, even if you have your own")

struct daemon_link {
    sd_bus *bus;
    bool is_system;
    json_object *properties; /* as they were on opening, named in snake case */
};

/* NULL if that bus is not there. */
sd_bus *open_bus(bool is_system);

/* Finds the user's own daemon, or else the system-wide one. */
struct daemon_link *daemon_link_open(bool system_only, GError **error);
void daemon_link_free(struct daemon_link *link);

/* For a command whose only option is --system, and which takes up to `max_operands`. */
struct daemon_link *daemon_link_open_for(const struct command *command, char **arguments,
                                         unsigned max_operands, GStrv *operands, GError **error);

/* Calls a method with arguments of these D-Bus `types`, and reads the properties again. */
bool daemon_link_call(struct daemon_link *link, GError **error, const char *method,
                      const char *types, ...);

DEFINE_CLEANUP(daemon_link)
