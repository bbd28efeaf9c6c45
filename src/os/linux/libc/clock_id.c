#include "os/clock_id.h"

#include "os/clock.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* `text` is zeroed, and stays so if the file cannot be read. */
static bool read_text(const char *path, char *text, size_t size) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool has_text = read(fd, text, size - 1) > 0;
    close(fd);
    return has_text;
}

/* Offsets are compared, not namespaces: a container may have its own with the clock unmoved. */
static int64_t namespace_offset_ns(void) {
    char text[160] = "";
    if (!read_text("/proc/self/timens_offsets", text, sizeof text))
        return 0;
    char *field = strstr(text, "boottime");
    if (!field)
        return 0;
    uint64_t seconds = strtoull(field + strlen("boottime"), &field, 10); /* wraps if negative */
    return (int64_t)(seconds * JM_NS_PER_S + strtoull(field, NULL, 10));
}

JmClockId jm_os_clock_id(void) {
    JmClockId id = {.offset_ns = namespace_offset_ns()};
    read_text("/proc/sys/kernel/random/boot_id", id.boot, sizeof id.boot);
    return id;
}
