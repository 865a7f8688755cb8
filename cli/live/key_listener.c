#include "cli/live/key_listener.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#define PATIENCE_MS 10000 /* connecting starts the service */

static int await_status(struct key_listener *listener)
{
    struct pollfd waited = {.fd = listener->fd, .events = POLLIN};
    struct keys_message message;
    int result = poll(&waited, 1, PATIENCE_MS) > 0 ? keys_receive(listener->fd, &message) : 0;
    if (result <= 0)
        return result ? result : -ETIMEDOUT;
    if (message.type != KEYS_MESSAGE_STATUS)
        return -EBADMSG;
    listener->status = message.status;
    listener->is_unbroken = message.status.state == KEYS_FLOWING;
    return 0;
}

struct key_listener *key_listener_open(const struct settings *settings, GError **error)
{
    struct keys_subscription subscription = {.buttons = settings->mouse_buttons};
    for (unsigned i = 0; i < settings->ignore_devices.count; i++)
        keys_subscription_ignore(&subscription, settings->ignore_devices.names[i]);

    autofree(key_listener) listener = g_new0(struct key_listener, 1);
    listener->events = g_array_new(false, false, sizeof(struct keys_event));
    listener->fd = keys_connect(&subscription);
    int result = listener->fd < 0 ? listener->fd : await_status(listener);
    if (result == -ENOENT || result == -ECONNREFUSED)
        (void)fail(error, "the key service is not running");
    else if (result < 0)
        (void)fail(error, "the key service does not answer (%s)", g_strerror(-result));
    return result < 0 ? NULL : g_steal_pointer(&listener);
}

void key_listener_free(struct key_listener *listener)
{
    if (listener->fd >= 0)
        close(listener->fd);
    g_array_unref(listener->events);
    g_free(listener);
}

void key_listener_drain(struct key_listener *listener)
{
    struct keys_message message;
    for (int result; listener->is_unbroken && (result = keys_receive(listener->fd, &message));) {
        if (result > 0 && message.type == KEYS_MESSAGE_EVENT)
            g_array_append_val(listener->events, message.event);
        else
            listener->is_unbroken = result > 0 && message.status.state == KEYS_FLOWING;
    }
}
