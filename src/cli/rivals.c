#include "cli/rivals.h"

void jm_cli_rivals_init(JmCliRivals *options) {
    const GOptionArg one = G_OPTION_ARG_FILENAME, many = G_OPTION_ARG_FILENAME_ARRAY;
    JmRivals *rivals = &options->rivals;
    *options = (JmCliRivals){{
        {"once", 0, 0, many, &rivals->once,
         "A one-time cost of A, such as training; several add up", "E"},
        {"each", 0, 0, one, &rivals->each, "What a use of A costs", "E"},
        {"versus", 0, 0, one, &rivals->versus, "What a use of B costs", "E"},
        {"versus-once", 0, 0, many, &rivals->versus_once, "A one-time cost of B, such as loading",
         "E"},
    }};
}

void jm_cli_rivals_clear(JmCliRivals *options) {
    g_strfreev(options->rivals.once);
    g_strfreev(options->rivals.versus_once);
    g_free(options->rivals.each);
    g_free(options->rivals.versus);
}
