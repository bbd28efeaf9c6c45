#include "os/host.h"

#include "os/sysfs.h"

#include <sys/utsname.h>
#include <unistd.h>

char *jm_os_description(void) {
    g_autofree char *distribution = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    struct utsname kernel;
    uname(&kernel);
    return g_strdup_printf("%s, %s %s, %s", distribution ? distribution : kernel.sysname,
                           kernel.sysname, kernel.release, kernel.machine);
}

static gboolean attribute_is(const char *folder, const char *name, const char *value) {
    g_autofree char *text = jm_sysfs_text(folder, name);
    return g_strcmp0(text, value) == 0;
}

typedef struct {
    gboolean is_online, is_charging, is_discharging;
} Supplies;

static Supplies read_supplies(const char *sysfs) {
    g_autofree char *folder = g_build_filename(sysfs, "class/power_supply", NULL);
    g_autoptr(GPtrArray) listed = jm_sysfs_list(folder, "*");
    Supplies supplies = {0};
    for (guint i = 0; i < listed->len; i++) {
        const char *supply = listed->pdata[i];
        if (attribute_is(supply, "scope", "Device")) /* a mouse's battery */
            continue;
        if (attribute_is(supply, "type", "Battery")) {
            supplies.is_charging |= attribute_is(supply, "status", "Charging");
            supplies.is_discharging |= attribute_is(supply, "status", "Discharging");
        } else {
            supplies.is_online |= attribute_is(supply, "online", "1");
        }
    }
    return supplies;
}

static const char *power_source(const char *sysfs) {
    Supplies supplies = read_supplies(sysfs);
    return supplies.is_online ? "mains" : supplies.is_discharging ? "battery" : NULL;
}

gboolean jm_os_runs_on_battery(const char *sysfs) {
    return g_strcmp0(power_source(sysfs), "battery") == 0;
}

gboolean jm_os_battery_is_charging(const char *sysfs) {
    return read_supplies(sysfs).is_charging;
}

json_t *jm_os_power_mode_json(const char *sysfs) {
    g_autofree char *profile = jm_sysfs_text(sysfs, "firmware/acpi/platform_profile");
    g_autofree char *governor =
        jm_sysfs_text(sysfs, "devices/system/cpu/cpu0/cpufreq/scaling_governor");
    return json_pack("{ss? ss? ss?}", "source", power_source(sysfs), "profile", profile, "governor",
                     governor);
}

char *jm_os_own_executable(void) {
    return g_file_read_link("/proc/self/exe", NULL);
}

int jm_os_parent_pid(void) {
    return getppid();
}
