#pragma once

/* The order in which the event loop serves what is ready. */
enum priority {
    PRIORITY_SEATS,   /* a lock or a switch must be known before another key is read */
    PRIORITY_DEVICES, /* before hotplug, so a dead device is gone before its number is reused */
    PRIORITY_HOTPLUG,
    PRIORITY_CLIENTS, /* last, so that no flood from a client delays an event */
    PRIORITY_LISTENER,
};
