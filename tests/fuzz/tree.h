/* A temporary folder that is the current one while an input is tried. */
#pragma once

#include "os/sysfs.h"

#include <glib/gstdio.h>

typedef struct {
    char *home, *root;
} Tree;

static inline Tree enter_tree(void) {
    Tree tree = {g_get_current_dir(), g_dir_make_tmp("joulemark-fuzz-XXXXXX", NULL)};
    g_assert(g_chdir(tree.root) == 0);
    return tree;
}

/* FALSE if the path cannot be a file's, or might lead out of the folder. */
static inline gboolean put_file(const char *path, const void *bytes, size_t size) {
    g_autofree char *folder = g_path_get_dirname(path);
    return !g_path_is_absolute(path) && !strstr(path, "..") &&
           g_mkdir_with_parents(folder, 0700) == 0 &&
           g_file_set_contents_full(path, size ? bytes : "", (gssize)size, 0, 0600, NULL);
}

static inline void remove_tree(const char *path) {
    g_autoptr(GPtrArray) entries = jm_sysfs_list(path, "*");
    for (guint i = 0; i < entries->len; i++)
        remove_tree(entries->pdata[i]);
    g_assert(g_remove(path) == 0);
}

static inline void leave_tree(Tree *tree) {
    g_assert(g_chdir(tree->home) == 0);
    remove_tree(tree->root);
    g_free(tree->home);
    g_free(tree->root);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tree, leave_tree)
