#include "os/log_file.h"

#include "figure/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

FILE *jm_os_log_file_open(const char *path, gboolean *is_held, GError **error) {
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "a");
    /* On a file system that has no locks it goes without. */
    *is_held = file && flock(fileno(file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (file && !*is_held)
        return file;
    g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "cannot write %s: %s", path,
                *is_held ? "another process has it" : g_strerror(errno));
    if (file)
        fclose(file);
    return NULL;
}
