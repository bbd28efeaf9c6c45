/* Takes the input's lines as what a rank hears from all the meters that it calls. The functions of
 * os/channel.h are defined here, so the linker leaves out the real ones and nothing is started. */
#include "meter/rank.h"
#include "cluster/merge.h"
#include "os/channel.h"
#include "spoil.h"

struct JmChannel {
    const char *at, *end;
};

static JmChannel *input(void) {
    static JmChannel channel;
    return &channel;
}

JmChannel *jm_os_channel_spawn(G_GNUC_UNUSED const char *const *argv) {
    return input()->at < input()->end ? input() : NULL;
}
JmChannel *jm_os_channel_connect_own(G_GNUC_UNUSED const char *name) {
    return jm_os_channel_spawn(NULL);
}

/* A byte at a time, so that no link takes another's line. */
int64_t jm_os_channel_read(JmChannel *channel, char *bytes, G_GNUC_UNUSED size_t size,
                           G_GNUC_UNUSED int64_t deadline_ns) {
    if (channel->at == channel->end)
        return -1;
    *bytes = *channel->at++;
    return 1;
}

bool jm_os_channel_write(G_GNUC_UNUSED JmChannel *channel, G_GNUC_UNUSED const char *bytes,
                         G_GNUC_UNUSED size_t length) {
    return true;
}
void jm_os_channel_hang_up(G_GNUC_UNUSED JmChannel *channel) {
}
void jm_os_channel_free(G_GNUC_UNUSED JmChannel *channel, G_GNUC_UNUSED int64_t deadline_ns) {
}

/* The pause between a rank's attempts. */
void g_usleep(G_GNUC_UNUSED gulong microseconds) {
}

size_t LLVMFuzzerCustomMutator(guint8 *data, size_t size, size_t most, unsigned seed) {
    return spoil_within(data, size, most, seed);
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
    *input() =
        (JmChannel){(const char *)data, size ? (const char *)data + size : (const char *)data};
    g_autoptr(json_t) job = json_pack("{ss ss}", "id", "j", "node", "n"), facts = json_object();
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    g_autoptr(GError) error = NULL;
    JmLaunch launch = {0, 2, "step", job};
    g_autoptr(JmRank) rank = jm_rank_join(&launch, options, facts, 0, &error);
    g_assert(!rank != !error);
    if (!rank)
        return 0;
    g_strfreev(jm_rank_environment(rank));
    g_autoptr(json_t) run =
        jm_rank_leave(rank, &(JmOutcome){1, "complete", .signal_name = ""}, NULL);
    g_autoptr(JmPart) part = run ? jm_part_new(run) : NULL;
    json_decref(part ? jm_cluster_merge(&part, 1, NULL) : NULL);
    return 0;
}
