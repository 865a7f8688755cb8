#include "cli/files/pending_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_DRAFTS 8
#define FILE_BUFFER_BYTES (256 << 10)
#define PIPE_BUFFER_BYTES (16 << 10) /* small, since someone may be listening */

static const char *volatile drafts[MAX_DRAFTS];

static void discard_drafts_and_die(int signal_number)
{
    for (size_t i = 0; i < MAX_DRAFTS; i++) {
        if (drafts[i])
            unlink(drafts[i]);
    }
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void catch_fatal_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++) {
        if (signal(fatal[i], discard_drafts_and_die) == SIG_IGN)
            signal(fatal[i], SIG_IGN); /* as under nohup */
    }
    signal(SIGXFSZ, SIG_IGN); /* the write fails instead */
}

static void replace_among_drafts(const char *old, const char *new)
{
    for (size_t i = 0; i < MAX_DRAFTS; i++) {
        if (drafts[i] == old) {
            drafts[i] = new;
            return;
        }
    }
    g_assert_not_reached();
}

static void forget_draft(struct pending_file *file)
{
    replace_among_drafts(file->draft, NULL);
    g_clear_pointer(&file->draft, g_free);
}

static char *resolve(const char *path)
{
    char *whole = realpath(path, NULL);
    if (whole)
        return whole;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *resolved = realpath(folder, NULL);
    return resolved ? g_build_filename(resolved, name, NULL) : g_strdup(path);
}

/* `replaced` is NULL for a new file. */
static FILE *open_draft(struct pending_file *file, const struct stat *replaced)
{
    file->target = resolve(file->name);
    if (replaced && access(file->target, W_OK) != 0)
        return NULL;

    g_autofree char *folder = g_path_get_dirname(file->target);
    file->draft = g_build_filename(folder, ".cleanmic-XXXXXX", NULL);
    catch_fatal_signals();
    replace_among_drafts(NULL, file->draft);
    int fd = g_mkstemp_full(file->draft, O_WRONLY | O_CLOEXEC, replaced ? 0600 : 0666);
    if (fd < 0) {
        forget_draft(file);
        return NULL;
    }
    if (replaced) {
        /* Under another group, the old mode would let other people listen. */
        bool keeps_group = fchown(fd, replaced->st_uid, replaced->st_gid) == 0 ||
                           fchown(fd, (uid_t)-1, replaced->st_gid) == 0;
        fchmod(fd, replaced->st_mode & (keeps_group ? 0777 : 0707));
    }
    return fdopen(fd, "w");
}

static bool fail_to_write(const struct pending_file *file, GError **error)
{
    return fail(error, "cannot write %s: %s", file->name, g_strerror(errno));
}

struct pending_file *pending_file_open(const char *path, GError **error)
{
    autofree(pending_file) file = g_new0(struct pending_file, 1);
    bool is_standard = strcmp(path, "-") == 0;
    file->name = g_strdup(is_standard ? "standard output" : path);

    struct stat status;
    bool exists = !is_standard && stat(path, &status) == 0;
    if (is_standard)
        file->stream = fdopen(dup(STDOUT_FILENO), "w");
    else if (g_str_has_suffix(path, "/") || (exists && !S_ISREG(status.st_mode)))
        file->stream = fopen(path, "we");
    else
        file->stream = open_draft(file, exists ? &status : NULL);
    if (!file->stream) {
        fail_to_write(file, error);
        return NULL;
    }

    size_t size = file->draft ? FILE_BUFFER_BYTES : PIPE_BUFFER_BYTES;
    file->buffer = g_malloc(size);
    setvbuf(file->stream, file->buffer, _IOFBF, size);
    return g_steal_pointer(&file);
}

static bool finish(struct pending_file *file, GError **error)
{
    /* Waiting for the disk is slow, so only a file that replaces another does it. */
    bool replaces = file->draft && access(file->target, F_OK) == 0;
    return (fflush(file->stream) == 0 && !ferror(file->stream) &&
            (!replaces || fsync(fileno(file->stream)) == 0) &&
            fclose(g_steal_pointer(&file->stream)) == 0) ||
           fail_to_write(file, error);
}

bool pending_files_commit(struct pending_file *const *files, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++) {
        if (files[i] && !finish(files[i], error))
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!files[i] || !files[i]->draft)
            continue;
        if (rename(files[i]->draft, files[i]->target) != 0)
            return fail_to_write(files[i], error);
        forget_draft(files[i]);
    }
    return true;
}

void pending_file_free(struct pending_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->draft) {
        unlink(file->draft);
        forget_draft(file);
    }
    g_free(file->buffer);
    g_free(file->target);
    g_free(file->name);
    g_free(file);
}

bool is_same_file(const char *one, const char *other)
{
    if (!one || !other || strcmp(one, "-") == 0 || strcmp(other, "-") == 0)
        return false;
    struct stat first, second;
    if (stat(one, &first) == 0 && stat(other, &second) == 0)
        return S_ISREG(first.st_mode) && first.st_dev == second.st_dev &&
               first.st_ino == second.st_ino;
    g_autofree char *first_path = resolve(one);
    g_autofree char *second_path = resolve(other);
    return strcmp(first_path, second_path) == 0;
}
