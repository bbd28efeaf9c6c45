#include "figure/json_parse.h"

enum { MOST_VALUES = 1000000 };

/* No string spans lines, so one that was cut short hides nothing on the next. */
static gboolean has_more_values(const char *text, size_t size, size_t most, size_t per_bracket) {
    if (size * per_bracket <= most)
        return FALSE;
    gboolean quoted = FALSE, escaped = FALSE;
    size_t values = 0;
    for (const char *c = text; c < text + size && values <= most; c++) {
        if (!quoted)
            values += *c == '[' || *c == '{' ? per_bracket : *c == ',';
        quoted = *c != '\n' && quoted != (*c == '"' && !escaped);
        escaped = *c == '\\' && !escaped;
    }
    return values > most;
}

gboolean jm_json_is_too_dense(const char *text, size_t size, size_t bytes_per_value) {
    return has_more_values(text, size, MAX(MOST_VALUES, size / bytes_per_value), 3);
}

json_t *jm_json_parse(const char *text, size_t size, size_t flags, json_error_t *cause) {
    if (!has_more_values(text, size, MOST_VALUES, 1))
        return json_loadb(text, size, flags, cause);
    if (cause)
        *cause = (json_error_t){.text = JM_JSON_TOO_MANY};
    return NULL;
}
