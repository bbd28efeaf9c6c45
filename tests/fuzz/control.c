/* Takes the input as what a parent sends to a running meter, which has no sensor and stores
 * nothing. After a blank first line, the meter is yet to start. An input that opens with "join" is
 * what ranks send to a node's meter, with form feeds between the ranks. The functions of
 * os/channel.h, os/capture.h and os/shared_file.h are defined here, so the linker leaves out the
 * real ones. */
#include "meter/control.h"
#include "meter/node.h"
#include "report/view.h"

#include "client/marks_file.h"
#include "os/capture.h"
#include "os/shared_file.h"
#include "spoil.h"

struct JmChannel {
    const guint8 *data;
    _Atomic size_t size;
    gboolean is_rank;
};

struct JmDoor {
    JmChannel ranks[4];
    guint count, accepted;
};

int64_t jm_os_channel_read(JmChannel *channel, char *bytes, size_t size,
                           G_GNUC_UNUSED int64_t deadline_ns) {
    size = MIN(size, channel->size);
    if (channel->is_rank) {
        /* A line at a time, or the meter would hear of each rank's end before it starts. */
        const guint8 *end = size ? memchr(channel->data, '\n', size) : NULL;
        size = end ? (size_t)(end + 1 - channel->data) : size;
        g_usleep(500);
    }
    if (!size)
        return -1;
    memcpy(bytes, channel->data, size);
    channel->data += size;
    channel->size -= size;
    return (int64_t)size;
}

bool jm_os_channel_write(G_GNUC_UNUSED JmChannel *channel, const char *bytes, size_t length) {
    g_assert(length == 0 || !memchr(bytes, '\n', length - 1));
    return true;
}

void jm_os_channel_hang_up(G_GNUC_UNUSED JmChannel *channel) {
}
void jm_os_channel_free(G_GNUC_UNUSED JmChannel *channel, G_GNUC_UNUSED int64_t deadline_ns) {
}
JmDoor *jm_os_door_new(G_GNUC_UNUSED const char *file) {
    return NULL;
}
JmChannel *jm_os_door_accept(JmDoor *door) {
    /* The last comes late, or it could end the run before the others are heard. */
    for (guint i = 0; door->accepted + 1 == door->count && i < door->accepted; i++)
        while (door->ranks[i].size)
            g_usleep(500);
    return door->accepted < door->count ? &door->ranks[door->accepted++] : NULL;
}
void jm_os_door_shut(G_GNUC_UNUSED JmDoor *door) {
}
void jm_os_door_free(G_GNUC_UNUSED JmDoor *door) {
}

GString *jm_os_capture(G_GNUC_UNUSED const char *line, G_GNUC_UNUSED const JmCapture *capture,
                       G_GNUC_UNUSED GError **error) {
    g_assert_not_reached();
}
char *jm_os_output_of(G_GNUC_UNUSED const char *const *argv) {
    return NULL;
}

/* No workload writes to it, so one will do for all inputs. */
JmSharedFile *jm_os_shared_file_new(G_GNUC_UNUSED size_t size, G_GNUC_UNUSED GError **error) {
    static JmMarksFile file;
    return (JmSharedFile *)&file;
}
void jm_os_shared_file_free(G_GNUC_UNUSED JmSharedFile *file) {
}
const char *jm_os_shared_file_path(G_GNUC_UNUSED const JmSharedFile *file) {
    return "marks";
}
void *jm_os_shared_file_memory(const JmSharedFile *file) {
    return (void *)file;
}

static void keep_quiet(G_GNUC_UNUSED const char *message) {
}

/* The last rank is sound, since a meter that none joins waits for seconds. */
static void serve_ranks(JmMeter *meter, const guint8 *data, size_t size) {
    static const char LAST[] = "join {}\n";
    JmDoor door = {0};
    while (size && door.count + 1 < G_N_ELEMENTS(door.ranks)) {
        const guint8 *end = memchr(data, '\f', size);
        size_t length = end ? (size_t)(end + 1 - data) : size;
        door.ranks[door.count++] = (JmChannel){data, length, TRUE};
        data += length;
        size -= length;
    }
    door.ranks[door.count++] = (JmChannel){(const guint8 *)LAST, strlen(LAST), TRUE};
    jm_node_serve(meter, &door);
}

static void serve_parent(JmMeter *meter, const guint8 *data, size_t size) {
    g_assert((size && *data == '\n') || jm_meter_start(meter));
    JmLink *link = jm_link_new(&(JmChannel){data, size});
    jm_control_serve(meter, link);
    jm_link_free(link);
}

size_t LLVMFuzzerCustomMutator(guint8 *data, size_t size, size_t most, unsigned seed) {
    return spoil_within(data, size, most, seed);
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
    g_setenv("JOULEMARK_DIR", "/dev/null/runs", TRUE);
    g_setenv("JOULEMARK_SYSFS", "/dev/null/sys", TRUE);
    g_setenv("CUDA_VISIBLE_DEVICES", "", TRUE);
    JmMeterOptions options = {.warn = keep_quiet, .view = jm_view};
    JmMeter *meter = jm_meter_new(&options, NULL);
    g_assert(meter);
    if (size > 4 && memcmp(data, "join", 4) == 0)
        serve_ranks(meter, data, size);
    else
        serve_parent(meter, data, size);
    g_assert(jm_meter_close(meter));
    return 0;
}
