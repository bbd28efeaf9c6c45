/* The JSON files that joulemark keeps for itself. They grow with a run, so their limits are wide,
 * and ask only that a file's memory, once parsed, be in proportion to its size. */
#pragma once

#include <glib.h>

enum { JM_STORED_MOST_BYTES = 1 << 30 };
#define JM_STORED_TOO_LARGE "over the limit of 1 GiB"

/* The bytes that each value must have: under what joulemark writes, with spaces and without. */
typedef enum { JM_STORED_SPACED = 6, JM_STORED_COMPACT = 3 } JmStoredLayout;

/* Whether it is a regular file within the limit of size. */
gboolean jm_stored_text_check(const char *path, GError **error);

/* The whole of such a file, if its values are not packed more densely than the layout allows. */
char *jm_stored_text_read(const char *path, JmStoredLayout layout, gsize *size, GError **error);
