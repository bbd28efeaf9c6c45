#include "os/sysfs.h"
#include "sensor/backend.h"

#include <math.h>

static gboolean says(const char *supply, const char *file, const char *value) {
    g_autofree char *text = jm_sysfs_text(supply, file);
    return g_strcmp0(text, value) == 0;
}

/* Drivers disagree on the sign of a discharge. NaN if the file holds no number. */
static double magnitude(const char *supply, const char *file) {
    g_autofree char *text = jm_sysfs_text(supply, file);
    gint64 micro;
    return text && g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &micro, NULL)
               ? fabs((double)micro) / 1e6
               : NAN;
}

static double discharge_w(const char *supply) {
    if (!says(supply, "type", "Battery") || says(supply, "scope", "Device") ||
        !says(supply, "status", "Discharging"))
        return 0;
    double power_w = magnitude(supply, "power_now");
    return isnan(power_w) ? magnitude(supply, "current_now") * magnitude(supply, "voltage_now")
                          : power_w;
}

double jm_system_discharge_w(const char *sysfs) {
    g_autofree char *class = g_build_filename(sysfs, "class/power_supply", NULL);
    g_autoptr(GPtrArray) supplies = jm_sysfs_list(class, "*");
    double power_w = 0;
    for (guint i = 0; i < supplies->len; i++)
        power_w += discharge_w(supplies->pdata[i]);
    return power_w;
}
