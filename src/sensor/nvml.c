/* The back end for NVIDIA GPUs: finds them, and says why any of them is not metered. */
#include "os/sysfs.h"
#include "sensor/backend.h"
#include "sensor/nvml_sensor.h"

typedef struct {
    JmNvml *nvml;
    const JmGpu *gpu;
    GThread *thread;
    JmSensor *sensor;
    int energy_status, power_status;
} Probe;

static GStrv list_slices(JmNvml *nvml, JmNvmlHandle *handle) {
    g_autoptr(GStrvBuilder) uuids = g_strv_builder_new();
    unsigned capacity, found = 0;
    if (JM_NVML_CALL(nvml, mig_capacity, handle, &capacity) != JM_NVML_OK)
        return NULL;
    for (unsigned i = 0; i < capacity; i++) {
        JmNvmlHandle *slice;
        char uuid[JM_NVML_TEXT_SIZE] = "";
        if (JM_NVML_CALL(nvml, mig_handle, handle, i, &slice) == JM_NVML_OK &&
            JM_NVML_CALL(nvml, uuid, slice, uuid, sizeof uuid) == JM_NVML_OK) {
            g_strv_builder_add(uuids, uuid);
            found++;
        }
    }
    return found ? g_strv_builder_end(uuids) : NULL;
}

static JmGpu identify(JmNvml *nvml, unsigned index) {
    JmGpu gpu = {.index = index, .name = "NVIDIA GPU"};
    gpu.status = JM_NVML_CALL(nvml, handle, index, &gpu.handle);
    if (gpu.status != JM_NVML_OK)
        return gpu;
    (void)JM_NVML_CALL(nvml, name, gpu.handle, gpu.name, sizeof gpu.name);
    (void)JM_NVML_CALL(nvml, uuid, gpu.handle, gpu.uuid, sizeof gpu.uuid);
    unsigned current, pending;
    gpu.sliced =
        JM_NVML_CALL(nvml, mig_mode, gpu.handle, &current, &pending) == JM_NVML_OK && current;
    if (gpu.sliced)
        gpu.slices = list_slices(nvml, gpu.handle);
    return gpu;
}

static void clear_gpu(void *gpu) {
    g_strfreev(((JmGpu *)gpu)->slices);
}

static void *run_probe(void *data) {
    Probe *probe = data;
    probe->sensor =
        jm_nvml_sensor_new(probe->nvml, probe->gpu, &probe->energy_status, &probe->power_status);
    return NULL;
}

static void add_left_out(JmSurvey *survey, const JmSensorQuery *query, const JmGpu *gpu,
                         const char *label) {
    gboolean hidden = jm_gpu_is_hidden(gpu);
    JmBlindSpot *spot =
        jm_survey_add_blind_spot(survey, label, JM_BOUNDARY_GPU_BOARD, "left out by %s",
                                 hidden        ? "the job scheduler or the container"
                                 : query->gpus ? "--gpu"
                                               : "CUDA_VISIBLE_DEVICES");
    spot->left_out = TRUE;
    if (!hidden)
        spot->fix = g_strdup_printf("Name it: --gpu %u, or --gpu all.", gpu->index);
}

static void add_outcome(JmSurvey *survey, const JmSensorQuery *query, const Probe *probe) {
    const JmGpu *gpu = probe->gpu;
    g_autofree char *label = g_strdup_printf("GPU %u (%s)", gpu->index, gpu->name);
    if (!gpu->chosen) {
        add_left_out(survey, query, gpu, label);
    } else if (gpu->status != JM_NVML_OK) {
        jm_survey_add_blind_spot(survey, label, JM_BOUNDARY_GPU_BOARD, "it cannot be opened: %s",
                                 jm_nvml_status_text(gpu->status));
    } else if (!probe->sensor) {
        jm_survey_add_blind_spot(
            survey, label, JM_BOUNDARY_GPU_BOARD, "it reports neither energy (%s) nor power (%s)",
            jm_nvml_status_text(probe->energy_status), jm_nvml_status_text(probe->power_status));
    } else {
        g_ptr_array_add(survey->sensors, probe->sensor);
        if (!probe->sensor->read_counter)
            g_ptr_array_add(survey->warnings,
                            g_strdup_printf("%s has no readable energy counter (%s), so its power "
                                            "is integrated, which is coarser for short regions.",
                                            label, jm_nvml_status_text(probe->energy_status)));
    }
}

/* Side by side, since a counter takes milliseconds to read. */
static void probe_all(JmSurvey *survey, const JmSensorQuery *query, JmNvml *nvml, GArray *gpus) {
    Probe *probes = g_new0(Probe, gpus->len);
    for (guint i = 0; i < gpus->len; i++) {
        Probe *probe = &probes[i];
        *probe = (Probe){nvml, &g_array_index(gpus, JmGpu, i)};
        if (!probe->gpu->chosen || probe->gpu->status != JM_NVML_OK)
            continue;
        probe->thread = g_thread_try_new("probe", run_probe, probe, NULL);
        if (!probe->thread)
            run_probe(probe);
    }
    for (guint i = 0; i < gpus->len; i++) {
        if (probes[i].thread)
            g_thread_join(probes[i].thread);
        add_outcome(survey, query, &probes[i]);
    }
    g_free(probes);
}

static gboolean is_nvidia_gpu(const char *device) {
    g_autofree char *vendor = jm_sysfs_text(device, "vendor");
    if (g_strcmp0(vendor, "0x10de") != 0)
        return FALSE;
    g_autofree char *class = jm_sysfs_text(device, "class");
    return class && g_str_has_prefix(class, "0x03"); /* a display controller */
}

static const char *driver_fix(int status) {
    if (status == JM_NVML_MISMATCH)
        return "Reboot, so that the updated driver is loaded.";
    if (status == JM_NVML_NO_PERMISSION || status == JM_NVML_BLOCKED)
        return "Ask the scheduler for a GPU, or join the group that owns /dev/nvidiactl.";
    return "Install NVIDIA's driver, until nvidia-smi works. In a container: docker run --gpus "
           "all.";
}

/* NVML shows no GPU. That is a blind spot only where there is a card. */
static void add_unreachable(JmSurvey *survey, const JmSensorQuery *query, int status) {
    g_autofree char *bus = g_build_filename(query->sysfs, "bus/pci/devices", NULL);
    g_autoptr(GPtrArray) devices = jm_sysfs_list(bus, "*");
    gboolean present = status == JM_NVML_MISMATCH;
    for (guint i = 0; i < devices->len && !present; i++)
        present = is_nvidia_gpu(devices->pdata[i]);
    if (!present)
        return;
    JmBlindSpot *spot = jm_survey_add_blind_spot(survey, "NVIDIA GPU", JM_BOUNDARY_GPU_BOARD, "%s",
                                                 jm_nvml_status_text(status));
    spot->fix = g_strdup(driver_fix(status));
    spot->left_out =
        query->gpus ? g_str_equal(query->gpus, "none") : g_strcmp0(query->visible_devices, "") == 0;
}

gboolean jm_nvml_survey(JmSurvey *survey, const JmSensorQuery *query, GError **error) {
    int status;
    unsigned count = 0;
    g_autoptr(JmNvml) nvml = jm_nvml_open(&status);
    if (nvml)
        status = JM_NVML_CALL(nvml, count, &count);
    g_autoptr(GArray) gpus = g_array_new(FALSE, FALSE, sizeof(JmGpu));
    g_array_set_clear_func(gpus, clear_gpu);
    for (unsigned i = 0; nvml && status == JM_NVML_OK && i < count; i++) {
        JmGpu gpu = identify(nvml, i);
        g_array_append_val(gpus, gpu);
    }
    if (!jm_gpu_choose(gpus, query, survey->warnings, error))
        return FALSE;
    if (gpus->len == 0)
        add_unreachable(survey, query, status == JM_NVML_OK ? JM_NVML_NO_GPU : status);
    else
        probe_all(survey, query, nvml, gpus);
    return TRUE;
}
