#include "score/bank.h"

#include "figure/error.h"
#include "score/layouts.h"

/* data/general.csv, as the build lays it out. */
static const unsigned char BUILT_IN[] = {
#include "general.csv.inc"
};

static void free_question(void *data) {
    JmQuestion *question = data;
    for (int i = 0; i < question->count; i++)
        g_free(question->options[i]);
    g_free(question->id);
    g_free(question->subject);
    g_free(question->text);
    g_free(question);
}

static JmBank *new_bank(const char *name) {
    JmBank *bank = g_new(JmBank, 1);
    *bank = (JmBank){g_strdup(name), .questions = g_ptr_array_new_with_free_func(free_question)};
    return bank;
}

void jm_bank_free(JmBank *bank) {
    g_ptr_array_unref(bank->questions);
    g_free(bank->name);
    g_free(bank);
}

static char *keep(JmBank *bank, const char *text) {
    char *copy = g_strstrip(g_strdup(text));
    bank->bytes += strlen(copy);
    return copy;
}

gboolean jm_bank_add(JmBank *bank, const JmDraft *draft, const JmLines *lines, int64_t line,
                     GError **error) {
    JmQuestion *question = g_new(JmQuestion, 1);
    *question = (JmQuestion){keep(bank, draft->id), keep(bank, draft->subject),
                             keep(bank, draft->text), .count = draft->count, draft->answer};
    for (int i = 0; i < draft->count; i++)
        question->options[i] = keep(bank, draft->options[i]);
    g_ptr_array_add(bank->questions, question);
    if (!*question->text)
        return jm_lines_fail(lines, line, error, "the question is empty");
    if (question->count < 2)
        return jm_lines_fail(lines, line, error, "a question needs at least two options");
    for (int i = 0; i < question->count; i++)
        if (!*question->options[i])
            return jm_lines_fail(lines, line, error, "option %c is empty", 'A' + i);
    if (bank->questions->len > JM_BANK_MOST_QUESTIONS || bank->bytes > JM_BANK_MOST_BYTES)
        return jm_lines_fail(lines, line, error,
                             "a bank may hold 100,000 questions and 64 MiB of text at most");
    return TRUE;
}

static gboolean starts_as_json(const JmLines *lines) {
    g_autoptr(JmLines) head = jm_lines_head(lines);
    for (JmLine line; jm_lines_next(head, &line, NULL);) {
        const char *text = line.text + strspn(line.text, " \t");
        const char *next = *text ? text + 1 + strspn(text + 1, " \t") : text;
        /* A question may start with a bracket too, as in "{1, 2} is a set". */
        if (*text)
            return (*text == '{' || *text == '[') && strchr("\"{", *next);
    }
    return TRUE; /* a line too long for the head is no header; this reader takes it or says why */
}

static gboolean add_lines(JmBank *bank, JmLines *lines, const char *name, GError **error) {
    guint before = bank->questions->len;
    if (!(starts_as_json(lines) ? jm_bank_read_jsonl : jm_bank_read_csv)(bank, lines, error))
        return FALSE;
    if (bank->questions->len == before)
        g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "%s holds no questions", name);
    return bank->questions->len > before;
}

JmBank *jm_bank_read(JmLines *lines, const char *name, GError **error) {
    g_autoptr(JmBank) bank = new_bank(name);
    return add_lines(bank, lines, name, error) ? g_steal_pointer(&bank) : NULL;
}

static int by_name(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static GPtrArray *files_of(const char *path, GError **error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_ptr_array_add(files, g_strdup(path));
        return g_steal_pointer(&files);
    }
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *lower = g_ascii_strdown(name, -1);
        if (*name != '.' && (g_str_has_suffix(lower, ".csv") || g_str_has_suffix(lower, ".jsonl")))
            g_ptr_array_add(files, g_build_filename(path, name, NULL));
    }
    if (folder && !files->len)
        g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "%s holds no .csv or .jsonl file", path);
    g_ptr_array_sort(files, by_name);
    return files->len ? g_steal_pointer(&files) : NULL;
}

JmBank *jm_bank_open(const char *path, GError **error) {
    if (!path) {
        JmLines *lines = jm_lines_of_text("general", (const char *)BUILT_IN, sizeof BUILT_IN);
        JmBank *bank = jm_bank_read(lines, "general", error);
        if (bank)
            bank->credit = "built in; model-written and model-labelled";
        return bank;
    }
    g_autoptr(GPtrArray) files = files_of(path, error);
    g_autofree char *name = g_filename_display_basename(path);
    g_autoptr(JmBank) bank = new_bank(name);
    for (guint i = 0; files && i < files->len; i++) {
        JmLines *lines = jm_lines_open(files->pdata[i], error);
        if (!lines || !add_lines(bank, lines, files->pdata[i], error))
            return NULL;
    }
    return files ? g_steal_pointer(&bank) : NULL;
}

void jm_bank_thin(JmBank *bank, guint most) {
    guint count = bank->questions->len;
    if (most >= count)
        return;
    void **questions = bank->questions->pdata;
    for (guint i = 0; i < most; i++) {
        guint from = (guint64)i * count / most;
        void *dropped = questions[i];
        questions[i] = questions[from];
        questions[from] = dropped;
    }
    g_ptr_array_set_size(bank->questions, (int)most);
}

static void add_text(GChecksum *sum, const char *text) {
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

char *jm_bank_checksum(const JmBank *bank) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < bank->questions->len; i++) {
        const JmQuestion *question = bank->questions->pdata[i];
        add_text(sum, question->text);
        for (int option = 0; option < question->count; option++)
            add_text(sum, question->options[option]);
        add_text(sum, (const char[]){'A' + question->answer, '\0'});
        add_text(sum, "");
    }
    return g_strdup(g_checksum_get_string(sum));
}
