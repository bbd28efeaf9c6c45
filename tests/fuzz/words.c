/* Takes the input as each thing that users type in an option or a variable. Nothing is opened. */
#include "bench/plan.h"
#include "cli/bench_parameters.h"
#include "cluster/hostlist.h"
#include "cost/scenario.h"
#include "http/url.h"
#include "model/precision.h"
#include "model/size.h"
#include "search/goal.h"
#include "search/space.h"
#include "sensor/gpu_choice.h"
#include "sensor/named.h"
#include "sheet/typed.h"
#include "trace/redact.h"

#include <math.h>

static void choose_gpus(JmSensorQuery query) {
    JmGpu present[] = {
        {0, .uuid = "GPU-11aa"},
        {1, .uuid = "GPU-11bb", .sliced = TRUE, .slices = (char *[]){"MIG-22", NULL}},
        {2, .status = JM_NVML_NO_PERMISSION}};
    g_autoptr(GArray) gpus = g_array_new(FALSE, FALSE, sizeof(JmGpu));
    g_array_append_vals(gpus, present, G_N_ELEMENTS(present));
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    g_assert(jm_gpu_choose(gpus, &query, warnings, &error) == !error);
}

static void redact(const char *text) {
    g_autofree char *redacted = jm_redact_text(text);
    g_assert(g_utf8_validate(redacted, -1, NULL));
    g_auto(GStrv) words =
        jm_redact_command((const char *[]){text, "--api-key", "secret", text, NULL});
    g_assert(g_str_equal(words[2], JM_REDACTED));
}

static void search(const char *text) {
    g_auto(JmSpace) space = {0};
    if (jm_space_add(&space, text, NULL)) {
        int64_t last = space.parameters->levels - 1;
        int64_t middle = jm_parameter_level(space.parameters, 0.5);
        g_assert(middle >= 0 && middle <= last);
        json_decref(jm_space_words(&space, &last));
        json_decref(jm_space_values(&space, &middle));
    }
    JmGoals goals = {0};
    jm_goals_add_objective(&goals, text, TRUE, NULL);
    jm_goals_add_constraint(&goals, text, NULL);
    json_decref(jm_goals_to_json(&goals));
    jm_goals_clear(&goals);
}

static void quantities(char *text) {
    JmFigure energy;
    if (jm_typed_energy(text, &energy, NULL))
        g_assert(isfinite(energy.value) && energy.value >= 0);
    JmReadout readout = {NAN, NAN};
    if (jm_readout_parse(text, "W", &readout, NULL))
        g_assert(!isinf(readout.power_w) && !isinf(readout.energy_j));
    for (int i = 0; i < JM_SCENARIO_KEYS; i++) {
        char *flags[JM_SCENARIO_KEYS] = {0};
        flags[i] = text;
        g_autoptr(GError) error = NULL;
        g_autoptr(json_t) scenario = jm_scenario_read(NULL, flags, &error);
        g_assert(!scenario != !error);
    }
}

static void sizes(const char *text) {
    double size;
    g_assert(!jm_size_parse_memory("", text, &size, NULL) || (size > 0 && isfinite(size)));
    g_assert(!jm_size_parse_count("", text, &size, NULL) || (size > 0 && isfinite(size)));
    g_assert(!jm_size_parse_tokens("", text, &size, NULL) || (size > 0 && isfinite(size)));
    jm_precision_named(text);
}

static void bench(const char *text) {
    g_auto(JmPlan) plan;
    jm_plan_init(&plan);
    for (int i = 0; i < JM_PLAN_OPTION_COUNT; i++)
        jm_plan_set(&plan, jm_plan_option(i)->key, text, NULL);
    g_auto(GStrv) words = g_strsplit(text, " ", 0), rest = NULL;
    g_autoptr(json_t) combinations =
        *words ? jm_cli_take_parameters(words, (const GOptionEntry *[]){NULL}, &rest, NULL) : NULL;
    if (combinations)
        g_free(jm_cli_substitute(text, json_array_get(combinations, 0)));
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    choose_gpus((JmSensorQuery){.visible_devices = text});
    choose_gpus((JmSensorQuery){.gpus = text});
    redact(text);
    search(text);
    quantities(text);
    sizes(text);
    bench(text);
    g_autoptr(GError) error = NULL;
    g_autoptr(JmSpec) spec = jm_named_parse(text, &error);
    g_assert(!spec != !error);
    g_autoptr(GUri) url = jm_url_parse(text, NULL);
    g_free(url ? jm_url_shown(url) : NULL);
    g_autoptr(GPtrArray) hosts = jm_hostlist_expand(text);
    g_assert(!hosts || hosts->len <= JM_MOST_HOSTS);
    return 0;
}
