#include "sensor/linux/rocm_choice.h"

#include "os/sysfs.h"

static guint64 property(const char *properties, const char *key) {
    g_autofree char *start = g_strconcat("\n", key, " ", NULL);
    const char *line = strstr(properties, start);
    return line ? g_ascii_strtoull(line + strlen(start), NULL, 10) : 0;
}

/* The GPUs in ROCm's order, each as its PCI address up to the function, in which a card's
 * partitions differ. A node that the job's cgroup denies cannot be read. */
static GPtrArray *list_gpus(const char *sysfs, gboolean *some_are_denied) {
    GPtrArray *gpus = g_ptr_array_new_with_free_func(g_free);
    for (int node = 0;; node++) {
        g_autofree char *folder =
            g_strdup_printf("%s/class/kfd/kfd/topology/nodes/%d", sysfs, node);
        if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
            return gpus;
        g_autofree char *properties = jm_sysfs_text(folder, "properties");
        *some_are_denied |= !properties;
        if (!properties || !property(properties, "simd_count"))
            continue;
        unsigned location = (unsigned)property(properties, "location_id");
        g_ptr_array_add(gpus,
                        g_strdup_printf("%04x:%02x:%02x.", (unsigned)property(properties, "domain"),
                                        location >> 8, location >> 3 & 0x1f));
    }
}

/* Keeps those that the list of indices names. FALSE if it has UUIDs, which are not looked up. */
static gboolean narrow(GPtrArray **gpus, const char *list) {
    if (!list)
        return TRUE;
    g_auto(GStrv) entries = g_strsplit(list, ",", -1);
    GPtrArray *kept = g_ptr_array_new_with_free_func(g_free);
    guint64 index;
    for (char **entry = entries; *entry; entry++) {
        if (!g_ascii_string_to_unsigned(g_strstrip(*entry), 10, 0, (*gpus)->len - 1, &index, NULL))
            break;
        g_ptr_array_add(kept, g_strdup((*gpus)->pdata[index]));
    }
    g_ptr_array_unref(*gpus);
    *gpus = kept;
    return !strstr(list, "GPU-");
}

static gboolean holds(const GPtrArray *gpus, const char *address) {
    for (guint i = 0; i < gpus->len; i++)
        if (g_str_has_prefix(address, gpus->pdata[i]))
            return TRUE;
    return FALSE;
}

const char *jm_rocm_left_out_by(const JmSensorQuery *query, const char *address) {
    gboolean some_are_denied = FALSE;
    g_autoptr(GPtrArray) gpus = list_gpus(query->sysfs, &some_are_denied);
    if (!holds(gpus, address))
        return some_are_denied ? "the job scheduler or the container" : NULL;
    if (!narrow(&gpus, query->rocr_devices))
        return NULL;
    if (!holds(gpus, address))
        return "ROCR_VISIBLE_DEVICES";
    if (!narrow(&gpus, query->hip_devices ? query->hip_devices : query->visible_devices) ||
        holds(gpus, address))
        return NULL;
    return query->hip_devices ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
}
