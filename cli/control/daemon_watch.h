/* Sleeps until the daemon changes, comes or goes, on either bus. */
#pragma once

#include "cli/control/daemon_link.h"

struct daemon_watch {
    bool system_only;
    bool has_news;
    sd_bus *buses[2]; /* the user's and the system's; NULL while out of reach */
};

/* Call before reading the daemon's state, so that no later change is missed. */
void daemon_watch_subscribe(struct daemon_watch *watch);
/* May return without a change. False once nobody reads standard output. */
bool daemon_watch_wait(struct daemon_watch *watch);
void daemon_watch_clear(struct daemon_watch *watch);
