/* The client's end of the key service. Nothing here blocks or allocates. */
#pragma once

#include "input/protocol.h"

#define KEYS_SOCKET_PATH "/run/cleanmic-keys.socket"

/* $CLEANMIC_KEYS_SOCKET, or else KEYS_SOCKET_PATH. */
const char *keys_socket_path(void);

/* Connects and subscribes. Returns a non-blocking descriptor, which the caller polls for input
 * and closes, or a negative errno: -ENOENT or -ECONNREFUSED if the socket unit is not running.
 * The first message is a status. It may take a moment, because connecting starts the service. */
int keys_connect(const struct keys_subscription *subscription);

/* Returns 1 with a message, or 0 if none is waiting. A negative errno ends the connection:
 * -ECONNRESET if the service hung up, as it does on a client that has stopped reading, and
 * -EBADMSG or -EPROTONOSUPPORT if it sent something else than a message. */
int keys_receive(int fd, struct keys_message *message);
