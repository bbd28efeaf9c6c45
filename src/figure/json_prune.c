#include "figure/json_prune.h"

enum { DEEPEST = 8 };

/* From its opening quote to just past its closing one. */
static size_t after_string(const char *text, size_t at, size_t size) {
    for (const char *quote = text + at;
         (quote = memchr(quote + 1, '"', text + size - quote - 1));) {
        const char *before = quote - 1;
        while (*before == '\\')
            before--;
        if ((quote - before) % 2)
            return quote + 1 - text;
    }
    return size;
}

/* To the comma or bracket that follows the value. */
static size_t after_value(const char *text, size_t at, size_t size) {
    for (size_t depth = 0; at < size;) {
        char c = text[at];
        if (depth == 0 && (c == ',' || c == '}' || c == ']'))
            break;
        depth += (c == '{' || c == '[') - (c == '}' || c == ']');
        at = c == '"' ? after_string(text, at, size) : at + 1;
    }
    return at;
}

typedef struct {
    char *text;
    size_t size;
    size_t length, kept_from; /* what has been moved to the front, and where the rest begins */
} Pruning;

static void cut(Pruning *it, size_t from, size_t to) {
    memmove(it->text + it->length, it->text + it->kept_from, from - it->kept_from);
    it->length += from - it->kept_from;
    it->kept_from = to;
}

/* Takes the string at *at. If it is a key with something to prune inside, returns the shape of its
 * value. Any other key's value is passed or cut. */
static const json_t *take_member(Pruning *it, size_t *at, const json_t *shape) {
    char *text = it->text;
    size_t key = *at, colon = *at = after_string(text, key, it->size);
    if (colon == it->size || text[colon] != ':')
        return NULL;
    text[colon - 1] = '\0';
    const json_t *inner = json_object_get(shape, text + key + 1);
    text[colon - 1] = '"';
    if (json_is_object(inner))
        return inner;
    size_t end = *at = after_value(text, colon + 1, it->size);
    if (!inner || end == colon + 1 || end == it->size)
        return NULL;
    if (text[end] == ',') {
        cut(it, key, end + 1);
    } else {
        text[end - 1] = '0';
        cut(it, colon + 1, end - 1);
    }
    return NULL;
}

size_t jm_json_prune(char *text, size_t size, const json_t *unwanted) {
    Pruning it = {text, size};
    const json_t *within[DEEPEST], *next = unwanted; /* for each open bracket, and the next value */
    for (size_t at = 0, depth = 0; at < size && depth < DEEPEST;) {
        if (text[at] == '"' && depth > 0) {
            next = take_member(&it, &at, within[depth - 1]);
            continue;
        }
        if (text[at] == '{' || text[at] == '[')
            within[depth++] = next;
        else if ((text[at] == '}' || text[at] == ']') && depth > 0 && --depth > 0)
            next = within[depth - 1];
        at++;
    }
    cut(&it, size, size);
    return it.length;
}
