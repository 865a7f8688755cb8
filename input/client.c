#include "input/client.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

const char *keys_socket_path(void)
{
    const char *path = getenv("CLEANMIC_KEYS_SOCKET");
    return path && *path ? path : KEYS_SOCKET_PATH;
}

static int subscribe(int fd, const struct keys_subscription *subscription)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!memccpy(address.sun_path, keys_socket_path(), '\0', sizeof address.sun_path))
        return -ENAMETOOLONG;
    if (connect(fd, (struct sockaddr *)&address, sizeof address) < 0)
        return -errno;

    uint8_t packet[KEYS_MAX_SUBSCRIPTION_SIZE];
    size_t size = keys_subscription_encode(subscription, packet);
    /* A service that has already hung up has left its reason for keys_receive(). */
    if (send(fd, packet, size, MSG_NOSIGNAL) < 0 && errno != EPIPE && errno != ECONNRESET)
        return -errno;
    return 0;
}

int keys_connect(const struct keys_subscription *subscription)
{
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -errno;
    int result = subscribe(fd, subscription);
    if (result < 0) {
        close(fd);
        return result;
    }
    return fd;
}

int keys_receive(int fd, struct keys_message *message)
{
    uint8_t packet[KEYS_MESSAGE_SIZE + 1]; /* the spare byte shows up a packet that is too long */
    ssize_t size = recv(fd, packet, sizeof packet, 0);
    /* When the service hangs up with our subscription unread, the kernel reports the reset once,
     * ahead of the refusal that is still queued. */
    if (size < 0 && errno == ECONNRESET)
        size = recv(fd, packet, sizeof packet, 0);
    if (size < 0)
        return errno == EAGAIN ? 0 : -errno;
    if (size == 0)
        return -ECONNRESET;
    int result = keys_message_parse(packet, (size_t)size, message);
    return result < 0 ? result : 1;
}
