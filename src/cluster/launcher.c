#include "cluster/launcher.h"

#include "os/host.h"
#include "os/process_identity.h"

enum { MOST_RANKS = 1 << 24, DIGEST_DIGITS = 12, MOST_ANCESTORS = 4096 };

typedef struct {
    const char *name;
    const char *rank, *size, *local_size; /* variables */
    const char *identity[7];              /* the variables that tell one launch from another */
    /* Adds what the variables do not say. FALSE if they were only inherited. */
    gboolean (*refine)(JmLaunch *launch, GString *identity);
} Launcher;

/* -1 if it is not set to a count. */
static int count_in(const char *variable) {
    const char *text = variable ? g_getenv(variable) : NULL;
    gint64 count;
    return text && g_ascii_string_to_signed(text, 10, 0, MOST_RANKS, &count, NULL) ? (int)count
                                                                                   : -1;
}

/* The command line of the nearest ancestor that matches, as its groups; and that process. */
static GStrv find_ancestor(const char *pattern, int *pid) {
    *pid = jm_os_parent_pid();
    for (int i = 0; i<MOST_ANCESTORS && * pid> 0; i++, *pid = jm_os_process_parent(*pid)) {
        g_auto(GStrv) words = jm_os_process_command(*pid);
        g_autofree char *line = words ? g_strjoinv(" ", words) : g_strdup("");
        g_auto(GStrv) pieces = g_regex_split_simple(pattern, line, G_REGEX_RAW, 0);
        if (g_strv_length(pieces) > 1)
            return g_strdupv(pieces + 1);
    }
    return NULL;
}

static gboolean refine_slurm(JmLaunch *launch, G_GNUC_UNUSED GString *identity) {
    /* A script that was submitted from within a step inherits that step's variables. */
    g_auto(GStrv) step = find_ancestor("^slurmstepd: \\[\\d+\\.(\\w+)", &(int){0});
    const char *tasks = g_getenv("SLURM_GTIDS"), *nodes = g_getenv("SLURM_STEP_NODELIST");
    for (const char *comma = tasks; comma && (comma = strchr(comma, ',')); comma++)
        launch->local_size++;
    if (nodes)
        json_object_set_new(launch->job, "nodelist", jm_json_text(nodes));
    return !step || !g_str_equal(step[0], "batch");
}

/* Hydra names a job in no variable, but all its proxies are told the same port of mpiexec. */
static gboolean refine_hydra(JmLaunch *launch, GString *identity) {
    int pid;
    g_auto(GStrv) port = find_ancestor("^\\S*proxy .*--(?:control|upstream)-port (\\S+)", &pid);
    if (!port)
        return FALSE;
    g_autofree char *birth = jm_os_process_birth(pid);
    g_autofree char *proxy = g_strdup_printf("%d %s", pid, birth ? birth : "");
    gboolean is_alone = launch->local_size == jm_json_get_number(launch->job, "size", 0);
    g_string_append_printf(identity, "%s %s", port[0], is_alone ? proxy : "");
    json_object_set_new(launch->job, "launch", json_string(proxy));
    return TRUE;
}

static gboolean refine_named(G_GNUC_UNUSED JmLaunch *launch, G_GNUC_UNUSED GString *identity) {
    return g_getenv("JOULEMARK_JOB") != NULL;
}

/* Inside an allocation mpirun starts its daemons with srun, whose variables the ranks inherit. */
static const Launcher LAUNCHERS[] = {
    {"job", "JOULEMARK_RANK", "JOULEMARK_RANKS", NULL, {"JOULEMARK_JOB"}, refine_named},
    {"openmpi",
     "OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_SIZE",
     {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports", "OMPI_MCA_orte_hnp_uri"}},
    {"mpich", "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS", {"I_MPI_HYDRA_UUID"}, refine_hydra},
    {"slurm",
     "SLURM_PROCID",
     "SLURM_STEP_NUM_TASKS",
     NULL,
     {"SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT",
      "SLURM_SRUN_COMM_HOST", "SLURM_SRUN_COMM_PORT"},
     refine_slurm},
};

/* Some of what goes in is a launcher's secret. */
static char *digest(const char *text) {
    char *digits = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    digits[DIGEST_DIGITS] = '\0';
    return digits;
}

static json_t *job_id(const Launcher *launcher, const char *step, const char *name) {
    g_autofree char *named = g_strjoin(" ", step, name, NULL);
    g_autofree char *digits = digest(named);
    const char *job = g_getenv("SLURM_JOB_ID");
    if (launcher->refine != refine_slurm || !job ||
        !g_regex_match_simple("^\\d{1,20}\\z", job, G_REGEX_RAW, 0))
        return json_sprintf("%s-%s", launcher->name, digits);
    return json_sprintf("slurm-%s.%d-%s", job, count_in("SLURM_STEP_ID"), digits);
}

static JmLaunch *detect(const Launcher *launcher, const char *name) {
    int rank = count_in(launcher->rank), size = count_in(launcher->size);
    int local_size = count_in(launcher->local_size);
    if (rank < 0 || rank >= size || (launcher->local_size && local_size < 1))
        return NULL;
    /* Under another launcher, Slurm's name may have been copied from the first node. */
    const char *node = launcher->refine == refine_slurm ? g_getenv("SLURMD_NODENAME") : NULL;
    g_autoptr(JmLaunch) launch = g_new(JmLaunch, 1);
    *launch = (JmLaunch){rank, MAX(local_size, 1),
                         .job = json_pack("{ss si so}", "launcher", launcher->name, "size", size,
                                          "node", jm_json_text(node ? node : g_get_host_name()))};
    g_autoptr(GString) identity = g_string_new(NULL);
    for (const char *const *variable = launcher->identity; *variable; variable++)
        g_string_append_printf(identity, "%s\n", g_getenv(*variable) ? g_getenv(*variable) : "");
    if (launcher->refine && !launcher->refine(launch, identity))
        return NULL;
    launch->step = digest(identity->str);
    json_object_set_new(launch->job, "id", job_id(launcher, launch->step, name));
    return g_steal_pointer(&launch);
}

JmLaunch *jm_launch_detect(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(LAUNCHERS); i++) {
        g_autoptr(JmLaunch) launch = detect(&LAUNCHERS[i], name);
        if (!launch)
            continue;
        /* A lone task, such as an interactive shell, makes ordinary runs. */
        gboolean is_rank = jm_json_get_number(launch->job, "size", 0) > 1 &&
                           g_strcmp0(launch->step, g_getenv(JM_STEP_VARIABLE)) != 0;
        return is_rank ? g_steal_pointer(&launch) : NULL;
    }
    return NULL;
}

void jm_launch_free(JmLaunch *launch) {
    g_free(launch->step);
    json_decref(launch->job);
    g_free(launch);
}

gboolean jm_is_launcher(const char *program) {
    g_autofree char *name = g_path_get_basename(program);
    return g_regex_match_simple("^(srun|mpirun|mpiexec)(\\.|$)", name, G_REGEX_RAW, 0);
}
