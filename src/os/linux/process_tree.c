/* A live process's time comes from its CPU clock, in nanoseconds. For the dead there are two lower
 * bounds: what each had when it was last seen, and what the kernel credits, in ticks of 10 ms, to
 * whoever reaped it. The greater of the two is taken. */
#include "os/process_tree.h"

#include "os/clock.h"
#include "os/process_identity.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Children are listed per thread, so a process with many has only its first thread's list read each
 * time. The others wait this long for each thread, which keeps their cost near 1% of a core. */
enum { FEW_THREADS = 16, MAX_DEPTH = 4096 };
#define PAUSE_PER_THREAD_NS JM_NS_PER_MS

typedef struct {
    int parent, threads;
    double reaped_ns; /* a large machine's init reaps more in a year or two than 64 bits hold */
    unsigned long long birth; /* tells a process from a later one with its pid */
} Status;

typedef struct {
    int pid;
    clockid_t clock;
    Status status;
    int64_t own_ns, next_sweep_ns;
    gboolean sweep_owed;
} Process;

struct JmProcessTree {
    int root_pid;
    gboolean count_root, lists_children;
    GPtrArray *processes; /* Process, ancestors first */
    GHashTable *pids;
    int64_t dead_ns, origin_ns, total_ns, next_scan_ns;
};

static gboolean read_status(int pid, Status *status) {
    char text[1024];
    snprintf(text, sizeof text, "/proc/%d/stat", pid);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return FALSE;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[MAX(length, 0)] = '\0';
    const char *fields = strrchr(text, ')'); /* the name before it may hold anything */
    unsigned long long user, system;
    if (!fields ||
        sscanf(fields,
               ") %*c %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %llu %llu %*s %*s %d %*s %llu",
               &status->parent, &user, &system, &status->threads, &status->birth) != 5)
        return FALSE;
    status->reaped_ns = (double)(user + system) * JM_NS_PER_S / (double)sysconf(_SC_CLK_TCK);
    return TRUE;
}

static gboolean is_member(const JmProcessTree *tree, int pid) {
    return g_hash_table_contains(tree->pids, GINT_TO_POINTER(pid));
}

static void adopt(JmProcessTree *tree, int pid) {
    Process process = {.pid = pid, .own_ns = -1};
    if (is_member(tree, pid) || (pid == getpid() && pid != tree->root_pid) ||
        clock_getcpuclockid(pid, &process.clock) != 0)
        return;
    g_hash_table_add(tree->pids, GINT_TO_POINTER(pid));
    g_ptr_array_add(tree->processes, g_memdup2(&process, sizeof process));
}

static gboolean adopt_children(JmProcessTree *tree, int pid, int thread) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", pid, thread);
    FILE *file = fopen(path, "re");
    if (!file)
        return FALSE;
    for (int child; fscanf(file, "%d", &child) == 1;)
        adopt(tree, child);
    fclose(file);
    return TRUE;
}

static void sweep_threads(JmProcessTree *tree, Process *process, int64_t now_ns) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", process->pid);
    g_autoptr(GDir) threads = g_dir_open(path, 0, NULL);
    for (const char *name; threads && (name = g_dir_read_name(threads));)
        adopt_children(tree, process->pid, atoi(name));
    process->sweep_owed = FALSE;
    if (process->status.threads > FEW_THREADS)
        process->next_sweep_ns = now_ns + process->status.threads * PAUSE_PER_THREAD_NS;
}

/* For kernels built without lists of children. It is slow, so it gets 1% of the time. */
static void scan_all(JmProcessTree *tree, int64_t now_ns) {
    g_autoptr(GDir) all = g_dir_open("/proc", 0, NULL);
    for (const char *name; all && (name = g_dir_read_name(all));) {
        Status status;
        int pid = atoi(name);
        if (pid > 0 && !is_member(tree, pid) && read_status(pid, &status) &&
            is_member(tree, status.parent))
            adopt(tree, pid);
    }
    tree->next_scan_ns = now_ns + 100 * (jm_os_now_ns() - now_ns);
}

/* Returns FALSE if the process is gone. */
static gboolean refresh(JmProcessTree *tree, Process *process, int64_t now_ns) {
    struct timespec used;
    if (clock_gettime(process->clock, &used) != 0)
        return FALSE;
    int64_t own_ns = used.tv_sec * JM_NS_PER_S + used.tv_nsec;
    /* One that has not run has neither forked nor reaped; but the root inherits orphans asleep. */
    if (own_ns != process->own_ns || process->pid == tree->root_pid) {
        Status status;
        if (read_status(process->pid, &status)) {
            if (process->status.birth && status.birth != process->status.birth)
                return FALSE;
            process->status = status;
        }
        process->own_ns = own_ns;
        process->sweep_owed |= process->status.threads > 1;
        adopt_children(tree, process->pid, process->pid);
    }
    if (process->sweep_owed && now_ns >= process->next_sweep_ns)
        sweep_threads(tree, process, now_ns);
    return TRUE;
}

static int64_t counted_ns(const JmProcessTree *tree, const Process *process) {
    gboolean counts =
        process->pid != tree->root_pid || (tree->count_root && process->pid != getpid());
    return counts ? MAX(process->own_ns, 0) : 0;
}

int64_t jm_os_process_tree_cpu_ns(JmProcessTree *tree) {
    int64_t now_ns = jm_os_now_ns(), live_ns = 0;
    double reaped_ns = 0;
    if (!tree->lists_children && now_ns >= tree->next_scan_ns)
        scan_all(tree, now_ns);
    /* Ancestors are read first, so none is credited with a process that is then found alive. */
    for (guint i = 0; i < tree->processes->len;) {
        Process *process = tree->processes->pdata[i];
        if (refresh(tree, process, now_ns)) {
            live_ns += counted_ns(tree, process);
            reaped_ns += process->status.reaped_ns;
            i++;
        } else {
            tree->dead_ns += counted_ns(tree, process);
            g_hash_table_remove(tree->pids, GINT_TO_POINTER(process->pid));
            g_ptr_array_remove_index(tree->processes, i);
        }
    }
    tree->dead_ns = MAX(tree->dead_ns, (int64_t)MIN(reaped_ns, 0x1p62));
    tree->total_ns = MAX(tree->total_ns, live_ns + tree->dead_ns);
    return tree->total_ns - tree->origin_ns;
}

JmProcessTree *jm_os_process_tree_new(int root_pid, gboolean count_root) {
    JmProcessTree *tree = g_new(JmProcessTree, 1);
    *tree =
        (JmProcessTree){root_pid, count_root, .processes = g_ptr_array_new_with_free_func(g_free),
                        .pids = g_hash_table_new(NULL, NULL)};
    adopt(tree, root_pid);
    tree->lists_children = adopt_children(tree, root_pid, root_pid);
    tree->origin_ns = jm_os_process_tree_cpu_ns(tree);
    return tree;
}

void jm_os_process_tree_free(JmProcessTree *tree) {
    if (!tree)
        return;
    g_ptr_array_unref(tree->processes);
    g_hash_table_unref(tree->pids);
    g_free(tree);
}

gboolean jm_os_process_is_foreign(int pid, int root_pid) {
    Status status;
    for (int depth = 0; depth < MAX_DEPTH && pid != root_pid && read_status(pid, &status);
         depth++) {
        if (status.parent == 0)
            return TRUE;
        pid = status.parent;
    }
    return FALSE;
}

int jm_os_process_parent(int pid) {
    Status status;
    return read_status(pid, &status) ? status.parent : 0;
}
