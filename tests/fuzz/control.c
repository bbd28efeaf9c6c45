/* Takes the input as what a parent sends to a running meter, which has no sensor and stores
 * nothing. The functions of os/channel.h are defined here, so the linker leaves out the real ones.
 */
#include "meter/control.h"
#include "report/view.h"

struct JmChannel {
    const guint8 *data;
    size_t size;
};

int64_t jm_os_channel_read(JmChannel *channel, char *bytes, size_t size,
                           G_GNUC_UNUSED int64_t deadline_ns) {
    size = MIN(size, channel->size);
    if (!size)
        return -1;
    memcpy(bytes, channel->data, size);
    *channel = (JmChannel){channel->data + size, channel->size - size};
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
JmChannel *jm_os_door_accept(G_GNUC_UNUSED JmDoor *door) {
    return NULL;
}
void jm_os_door_shut(G_GNUC_UNUSED JmDoor *door) {
}
void jm_os_door_free(G_GNUC_UNUSED JmDoor *door) {
}

static void keep_quiet(G_GNUC_UNUSED const char *message) {
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
    g_setenv("JOULEMARK_DIR", __FILE__ "/runs", TRUE);
    g_setenv("JOULEMARK_SYSFS", __FILE__ "/sys", TRUE);
    g_setenv("CUDA_VISIBLE_DEVICES", "", TRUE);
    JmMeterOptions options = {.warn = keep_quiet, .view = jm_view};
    JmMeter *meter = jm_meter_new(&options, NULL);
    g_assert(meter && jm_meter_start(meter));
    JmLink *link = jm_link_new(&(JmChannel){data, size});
    jm_control_serve(meter, link);
    jm_link_free(link);
    g_assert(jm_meter_close(meter));
    return 0;
}
