#include "daemon/store.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/text.h"
#include "daemon/log.h"

/* In order of preference. systemd sets the first of each kind if the unit asks for a folder. */
static const struct {
    enum store_lifetime lifetime;
    const char *variable;
    const char *below;
} places[] = {
    {STORE_UNTIL_LOGOUT, "RUNTIME_DIRECTORY", ""},
    {STORE_UNTIL_LOGOUT, "XDG_RUNTIME_DIR", "/cleanmic"},
    {STORE_FOR_GOOD, "STATE_DIRECTORY", ""},
    {STORE_FOR_GOOD, "XDG_STATE_HOME", "/cleanmic"},
    {STORE_FOR_GOOD, "HOME", "/.local/state/cleanmic"},
};

static void make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

static int open_file(enum store_lifetime lifetime, const char *file, int flags)
{
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *folder = getenv(places[i].variable);
        char path[PATH_MAX];
        if (places[i].lifetime != lifetime || !folder || folder[0] != '/' ||
            snprintf(path, sizeof path, "%s%s/%s", folder, places[i].below, file) >= PATH_MAX)
            continue;
        if (flags & O_CREAT)
            make_parents(path);
        return open(path, flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
    }
    errno = ENOENT;
    return -1;
}

void store_load(struct stored_name *name)
{
    char line[SETTINGS_NAME_SIZE] = "";
    int fd = open_file(name->lifetime, name->file, O_RDONLY);
    if (fd >= 0) {
        if (read(fd, line, sizeof line - 1) > 0)
            line[strcspn(line, "\n")] = '\0';
        close(fd);
    }
    text_copy(name->value, sizeof name->value, line);
}

void store_set(struct stored_name *name, const char *value)
{
    if (strcmp(name->value, value) == 0)
        return;
    text_copy(name->value, sizeof name->value, value);
    int fd = open_file(name->lifetime, name->file, O_WRONLY | O_CREAT | O_TRUNC);
    if (fd < 0 || dprintf(fd, "%s\n", name->value) < 0)
        log_line(LOG_WARNING, "cannot save %s: %s", name->file, strerror(errno));
    if (fd >= 0)
        close(fd);
}

bool store_take_lock(void)
{
    int fd = open_file(STORE_UNTIL_LOGOUT, "lock", O_RDWR | O_CREAT);
    return fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}
