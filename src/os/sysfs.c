#include "os/sysfs.h"

static int compare_paths(const void *a, const void *b) {
    return g_strcmp0(*(char *const *)a, *(char *const *)b);
}

GPtrArray *jm_sysfs_list(const char *folder, const char *pattern) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        if (g_pattern_match_simple(pattern, name))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

static char *read_text(const char *folder, const char *file, GError **error) {
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autofree char *bytes = NULL;
    return g_file_get_contents(path, &bytes, NULL, error) ? g_utf8_make_valid(g_strstrip(bytes), -1)
                                                          : NULL;
}

char *jm_sysfs_text(const char *folder, const char *file) {
    return read_text(folder, file, NULL);
}

gboolean jm_sysfs_count(const char *folder, const char *file, guint64 *count, GError **error) {
    g_autofree char *text = read_text(folder, file, error);
    if (!text)
        return FALSE;
    if (g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, count, NULL))
        return TRUE;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s %s", file,
                *text ? "holds no number" : "is empty");
    return FALSE;
}
