/* Takes keys, tokens and passwords out of what is about to be stored or printed. */
#pragma once

#include <glib.h>
#include <jansson.h>

#define JM_REDACTED "[redacted]"

/* For a URL, a shell line or any other text. The result is valid UTF-8. */
char *jm_redact_text(const char *text);

/* For the name of a region, metric or item, which is redacted only if it holds a URL or a key that
 * shows its issuer: "token: decode" is a fair name, and two regions must not become one. NULL if it
 * may stay as it is. */
char *jm_redact_name(const char *name);

/* Does that to every string within the value, in place: the last guard before anything is stored.
 */
void jm_redact_json(json_t *value);

/* For the name of a run, which may be a pasted command. As for any text, but "pass=2" and "forward
 * pass: fp16" stay. */
char *jm_redact_label(const char *label);

/* For a command's words, where a secret may be the word after its option. */
GStrv jm_redact_command(const char *const *argv);
