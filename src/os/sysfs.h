/* The kernel's one-value files. Each read opens its file anew, which costs microseconds and stays
 * right when a driver is reloaded or a file is replaced. */
#pragma once

#include <glib.h>

/* The paths of a folder's entries that match a pattern such as "intel-rapl*", sorted. */
GPtrArray *jm_sysfs_list(const char *folder, const char *pattern);

/* The file's text, as valid UTF-8 and without its line end; NULL if it cannot be read. */
char *jm_sysfs_text(const char *folder, const char *file);

/* Fails, with a G_FILE_ERROR, on anything but a whole number that is not negative. */
gboolean jm_sysfs_count(const char *folder, const char *file, guint64 *count, GError **error);
