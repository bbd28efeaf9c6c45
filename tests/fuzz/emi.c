/* Takes the input as the metadata of a device of Windows' Energy Meter Interface, in each version,
 * and as its measurement. */
#include "sensor/emi_layout.h"

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
    for (unsigned version = 1; version <= 2; version++) {
        g_autoptr(GArray) channels = jm_emi_channels(version, data, size);
        for (guint i = 0; i < channels->len; i++) {
            JmEmiChannel channel = g_array_index(channels, JmEmiChannel, i);
            double energy_j;
            g_assert(channel.index < channel.of);
            g_assert(jm_emi_energy_j(channel, data, size, &energy_j) == (energy_j > 0));
        }
    }
    return 0;
}
