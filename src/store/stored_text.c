#include "store/stored_text.h"

#include "figure/error.h"
#include "figure/json_parse.h"

#include <errno.h>
#include <glib/gstdio.h>

/* A pipe would be waited on for ever, and a device may have no end. */
gboolean jm_stored_text_check(const char *path, GError **error) {
    GStatBuf status;
    const char *problem = g_stat(path, &status) != 0                   ? g_strerror(errno)
                          : !g_file_test(path, G_FILE_TEST_IS_REGULAR) ? "it is not a regular file"
                          : status.st_size > JM_STORED_MOST_BYTES ? "it is " JM_STORED_TOO_LARGE
                                                                  : NULL;
    if (problem)
        g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "cannot read %s: %s", path, problem);
    return !problem;
}

char *jm_stored_text_read(const char *path, JmStoredLayout layout, gsize *size, GError **error) {
    /* Jansson's own reader takes a file byte by byte, each under a lock once there are threads. */
    g_autofree char *text = NULL;
    if (!jm_stored_text_check(path, error) || !g_file_get_contents(path, &text, size, error))
        return NULL;
    if (!jm_json_is_too_dense(text, *size, layout))
        return g_steal_pointer(&text);
    g_set_error(error, JM_ERROR, JM_ERROR_FAILED,
                "cannot read %s: it is over the limit of a million values, or one in %d bytes",
                path, (int)layout);
    return NULL;
}
