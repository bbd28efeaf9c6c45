/* Takes the input as what a parent sends to a running meter, which has no sensor and stores
 * nothing. After a blank first line, the meter is yet to start. The functions of os/channel.h,
 * os/capture.h and os/shared_file.h are defined here, so the linker leaves out the real ones. */
#include "meter/control.h"
#include "report/view.h"

#include "client/marks_file.h"
#include "os/capture.h"
#include "os/shared_file.h"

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

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
    g_setenv("JOULEMARK_DIR", "/dev/null/runs", TRUE);
    g_setenv("JOULEMARK_SYSFS", "/dev/null/sys", TRUE);
    g_setenv("CUDA_VISIBLE_DEVICES", "", TRUE);
    JmMeterOptions options = {.warn = keep_quiet, .view = jm_view};
    JmMeter *meter = jm_meter_new(&options, NULL);
    g_assert(meter && ((size && *data == '\n') || jm_meter_start(meter)));
    JmLink *link = jm_link_new(&(JmChannel){data, size});
    jm_control_serve(meter, link);
    jm_link_free(link);
    g_assert(jm_meter_close(meter));
    return 0;
}
