/* A run or one of its regions on one line, in the forms that the client library hands on. */
#pragma once

#include "figure/json.h"

/* "json": with a "text" added to each figure. "text" and "html": a run's summary, with carriage
 * returns for line breaks. "struct": the bytes of a JmLiveResult in hexadecimal. Else NULL. */
char *jm_view(json_t *result, const char *format);
