#include "trace/redact.h"

#include <string.h>

/* The end of a name that announces a secret: api_key and HF_TOKEN, but not max_tokens, tokenizer
 * or monkey. No part of any pattern scans ahead without bound and then gives up, so the time is
 * linear in the text. */
#define SECRET_NAME                                                                                \
    "(?:token|secret(?:[_-]\\w{1,20})?|passw(?:or)?d|passphrase|credentials?|signature|cookie|"    \
    "authorization|(?:api|access|secret|private|account|auth)key|"                                 \
    "(?<![a-z])(?:keys?|pass|pwd|auth|sig|bearer))"
#define QUOTED "\"[^\"]*+\"?|'[^']*+'?"
#define WORD "(?:" QUOTED "|[^\\s\"'])++"
/* What follows "pass: " where that is a program or a file that could not be opened. */
#define COMPLAINT "(?:(?:command )?not found|no such file|permission denied|is a directory)"
#define USER_OPTION "(?:-u|--(?:proxy-)?user)"
/* The rest of a name like sk-learn-random-forest. A random key is not cut into words. */
#define PLAIN_WORD "(?:(?:[A-Z]?[a-z]{1,15}+|[A-Z]{1,6}+)\\d{0,3}+|\\d{1,4}+)"
#define PLAIN_WORDS "(?:" PLAIN_WORD "(?:[_-]|\\b)){2,12}+(?![\\w-])"
/* Keys that show their issuer, wherever they stand. Hugging Face's have 34 letters and GitHub's 36,
 * which tells them from hf_AutoModelForCausalLM. */
#define ISSUED_KEY                                                                                 \
    "(?-i)(?<![A-Za-z0-9])(?:(?:sk-(?!" PLAIN_WORDS ")|glpat-|xox[a-z]-|nvapi-|AIza)[\\w-]{16,}+"  \
    "|(?:hf|gh[pousr]|gsk)_[A-Za-z0-9]{32,}+|github_pat_\\w++|A[KS]IA[A-Z0-9]{16}"                 \
    "|eyJ[\\w-]{8,2000}+\\.[\\w.-]{8,}+)"
/* In a name these are settings: "forward pass: fp16", "sort key=size", "n_pass=2". */
#define SETTING                                                                                    \
    "(?<![\\w?&-])(?:(?:per|first)-)?(?:token|keys?|pass|sig|signature|auth)\\s?[:=]\\s?"          \
    "(?:[a-z]{1,12}+|[a-z]{0,5}+\\d{1,3}+)(?![^\\s,])"                                             \
    "|" SECRET_NAME "\\s?[:=]\\s?\\d{1,3}+(?![^\\s,])"

/* Each alternative matches just the secret; \K drops what leads up to it. */
static const char SECRET[] =
    /* the user and password of a URL */
    "://\\K[^/\\s]{1,1000}(?=@)"
    /* a header whose value has several words */
    "|(?:authorization|cookie):\\s*+\\K[^\"'\\n]++"
    /* a parameter of a URL's query */
    "|[?&][\\w.-]{0,60}?" SECRET_NAME "=\\K[^&#\\s\"']++"
    /* a JSON member or a header */
    "|" SECRET_NAME "\\\\?[\"']?:\\s*+(?!" COMPLAINT ")\\K(?:" QUOTED "|[^\\s\"']++)"
    /* NAME=value and --name=value */
    "|" SECRET_NAME "\\s?=\\s?\\K" WORD
    /* --name value, inside a shell line */
    "|(?<!\\S)-[\\w.-]{0,60}?" SECRET_NAME "\\s++(?!--)\\K" WORD
    /* curl's -u user:password */
    "|(?<!\\S)" USER_OPTION "[\\s=]*+[\"']?[^\\s:]{1,200}+:\\K[^\\s\"']++"
    "|\\bBearer\\s++\\K[^\\s\"']++"
    "|" ISSUED_KEY;

static GRegex *compile(const char *pattern) {
    return g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
}

static char *redact(const GRegex *secret, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    char *redacted = g_regex_replace_literal(secret, valid, -1, 0, JM_REDACTED, 0, NULL);
    return redacted ? redacted : g_strdup(JM_REDACTED);
}

/* Compiled once, as names come by the thousand. */
static const GRegex *compiled(GRegex **kept, const char *pattern) {
    if (g_once_init_enter(kept))
        g_once_init_leave(kept, compile(pattern));
    return *kept;
}

char *jm_redact_text(const char *text) {
    static GRegex *secret;
    return redact(compiled(&secret, SECRET), text);
}

/* Every mark comes by here, so the pattern is tried only on a name that has a sign of it. */
static gboolean may_hold_secret(const char *name) {
    enum { SHORTEST_KEY = 19 };
    static const char *const SIGNS[] = {"sk-", "glpat-", "xox",         "nvapi-", "AIza", "hf_",
                                        "gh",  "gsk_",   "github_pat_", "AKIA",   "ASIA", "eyJ"};
    for (size_t i = 0, length = strlen(name); length >= SHORTEST_KEY && i < G_N_ELEMENTS(SIGNS);
         i++)
        if (strstr(name, SIGNS[i]))
            return TRUE;
    return FALSE;
}

char *jm_redact_name(const char *name) {
    static GRegex *key;
    if (strstr(name, "://"))
        return jm_redact_label(name);
    return may_hold_secret(name) ? redact(compiled(&key, ISSUED_KEY), name) : NULL;
}

void jm_redact_json(json_t *value) {
    const char *key;
    size_t index;
    json_t *member;
    g_autofree char *safe = json_is_string(value) ? jm_redact_name(json_string_value(value)) : NULL;
    if (safe)
        json_string_set(value, safe);
    json_object_foreach(value, key, member) jm_redact_json(member);
    json_array_foreach(value, index, member) jm_redact_json(member);
}

char *jm_redact_label(const char *label) {
    static GRegex *secret;
    g_autofree char *pattern = g_strconcat("(?:" SETTING ")(*SKIP)(*FAIL)|", SECRET, NULL);
    return redact(compiled(&secret, pattern), label);
}

GStrv jm_redact_command(const char *const *argv) {
    g_autoptr(GRegex) option = compile("^-[\\w.-]*?" SECRET_NAME "$");
    g_autoptr(GRegex) assignment = compile("^[\\w.-]*?" SECRET_NAME "=\\K(?s).+");
    GStrv words = g_new0(char *, g_strv_length((char **)argv) + 1);
    for (size_t i = 0; argv[i]; i++) {
        const char *before = i > 0 ? words[i - 1] : "";
        gboolean is_login =
            g_strv_contains((const char *[]){"-u", "--user", "--proxy-user", NULL}, before) &&
            strchr(argv[i], ':');
        /* A meter's command may take its password in any form, as ipmitool -P does. */
        gboolean is_meter_line = g_str_has_prefix(
            argv[i], g_str_equal(before, "--sensor") ? "command:" : "--sensor=command:");
        if (is_login || is_meter_line ||
            (g_regex_match(option, before, 0, NULL) && !g_str_has_prefix(argv[i], "--"))) {
            words[i] = g_strdup(JM_REDACTED);
        } else {
            /* As a word of its own, a value runs to the end whatever spaces it holds. */
            g_autofree char *assigned = redact(assignment, argv[i]);
            words[i] = jm_redact_text(assigned);
        }
    }
    return words;
}
