#include "run/contender.h"

#include <math.h>

static void clear_sample(void *sample) {
    g_free(((JmSample *)sample)->region.totals);
}

static JmSample new_sample(const JmEvidence *evidence, JmBatchPhase phase, int round) {
    return (JmSample){
        {.name = "", .totals = g_new0(JmTotal, evidence->balance->sensor_count)}, phase, round};
}

/* Others see a reaped process's CPU time only in ticks, and a pause's mixed in, so `cpu_s` is taken
 * where it is known. */
static JmTotal total_of(const JmEvidence *evidence, const JmStretch *stretch, int sensor,
                        double cpu_s) {
    if (cpu_s >= 0 && jm_evidence_sensor(evidence, sensor)->role == JM_ROLE_TREE_CLOCK)
        return (JmTotal){cpu_s, cpu_s, cpu_s, stretch->open_s};
    return sensor < (int)stretch->totals->len ? g_array_index(stretch->totals, JmTotal, sensor)
                                              : (JmTotal){.unseen_s = stretch->open_s};
}

static const json_t *plan_of(const JmEvidence *evidence) {
    return json_object_get(evidence->journal->facts, "bench");
}

static void add_batch(JmSample *sample, const JmEvidence *evidence, const JmBatch *batch,
                      const JmStretch *stretch) {
    const json_t *plan = plan_of(evidence);
    double stated_units = jm_json_get_number(plan, "units", 0);
    gboolean is_whole = stretch == &batch->benched && !jm_json_get_text(plan, "region", NULL);
    JmRegionBalance *region = &sample->region;
    region->count += batch->runs;
    region->open_s += stretch->open_s;
    region->units += stated_units > 0 ? stated_units * batch->runs : stretch->units;
    region->unit =
        (char *)jm_json_get_text(plan, "unit", stretch->unit ? stretch->unit : region->unit);
    for (int i = 0; i < evidence->balance->sensor_count; i++)
        jm_total_add(&region->totals[i],
                     total_of(evidence, stretch, i, is_whole ? batch->cpu_s : NAN));
}

static void narrow_to(JmTotal *total, double reach) {
    total->low = fmax(total->low, total->value - reach);
    total->high = fmin(total->high, total->value + reach);
}

static gboolean is_timed_of(const JmBatch *batch, int index) {
    return batch->contender == index && batch->phase == JM_BATCH_TIMED;
}

/* Where batches follow each other closely, what a counter credits to the wrong side of a joint
 * stays in their sum, and only the energy of the moment between them is in doubt. Elsewhere the
 * ends of two batches are, which together are as unsure as one batch. */
static double reach_of_stretches(const GArray *batches, int index, guint sensor, double peak_w) {
    double ends_j = 0, joints_j = 0;
    for (guint i = 0; i < batches->len; i++) {
        const JmBatch *batch = &g_array_index(batches, JmBatch, i);
        if (!is_timed_of(batch, index))
            continue;
        if (sensor >= batch->benched.totals->len ||
            g_array_index(batch->benched.totals, JmTotal, sensor).gauge_s > 0)
            return INFINITY;
        JmTotal total = g_array_index(batch->benched.totals, JmTotal, sensor);
        /* That moment is credited with about the mean power, and had from none to the peak. */
        double mean_w = total.value / batch->benched.open_s;
        double joint_j = (batch->passed_s - batch->benched.open_s) * fmax(mean_w, peak_w - mean_w);
        if (i > 0 && is_timed_of(batch - 1, index) && joint_j < total.high - total.value)
            joints_j += joint_j;
        else
            ends_j += total.high - total.value;
    }
    return hypot(ends_j, joints_j);
}

/* The batches' intervals were added end to end, as if their errors were all alike. For a region
 * that holds just these batches, the ledger knows which part of them averages out. */
static void narrow(JmSample *sum, const JmBalance *balance, const GArray *batches, int index) {
    g_autofree char *name = jm_batch_region(JM_BATCH_TIMED, index);
    for (guint r = 0; r < balance->regions->len; r++) {
        const JmRegionBalance *region = &g_array_index(balance->regions, JmRegionBalance, r);
        if (!g_str_equal(region->name, name))
            continue;
        for (int i = 0; i < balance->sensor_count; i++) {
            JmTotal *total = &sum->region.totals[i];
            narrow_to(total, region->totals[i].high - region->totals[i].value);
            narrow_to(total, reach_of_stretches(batches, index, i, balance->sensors[i].peak_w));
        }
    }
}

/* A batch that the readings of a live or killed bench do not yet reach has not finished. */
static gboolean is_finished(const JmEvidence *evidence, const GArray *batches, guint index) {
    const JmBatch *batch = &g_array_index(batches, JmBatch, index);
    if (g_str_equal(jm_json_get_text(evidence->journal->stop, "status", ""), "complete"))
        return TRUE;
    double later_s = 0;
    for (guint i = index + 1; i < batches->len && later_s < 3; i++)
        later_s += g_array_index(batches, JmBatch, i).benched.open_s;
    for (guint i = 0; i < batch->benched.totals->len && later_s < 3; i++)
        if (jm_evidence_is_readable(evidence, (int)i) &&
            jm_total_has_gap(&g_array_index(batch->benched.totals, JmTotal, i)))
            return FALSE;
    return TRUE;
}

static JmContender *gather(const JmEvidence *evidence, const GArray *batches, int index,
                           gboolean timed, json_t *counting_names) {
    JmContender *it = g_new(JmContender, 1);
    *it = (JmContender){g_array_new(FALSE, FALSE, sizeof(JmSample)),
                        new_sample(evidence, JM_BATCH_TIMED, 0), .evidence = *evidence,
                        .balance = *evidence->balance};
    g_array_set_clear_func(it->samples, clear_sample);
    JmSample *last = NULL;
    for (guint i = 0; i < batches->len; i++) {
        const JmBatch *batch = &g_array_index(batches, JmBatch, i);
        const JmStretch *stretch = counting_names ? &batch->counting : &batch->benched;
        if (batch->contender != index || (batch->phase == JM_BATCH_TIMED) != timed ||
            !stretch->totals || !is_finished(evidence, batches, i))
            continue;
        if (!last || !timed || last->round != batch->round) {
            JmSample sample = new_sample(evidence, batch->phase, batch->round);
            g_array_append_val(it->samples, sample);
            last = &g_array_index(it->samples, JmSample, it->samples->len - 1);
        }
        add_batch(last, evidence, batch, stretch);
        add_batch(&it->sum, evidence, batch, stretch);
        if (counting_names)
            json_object_set_new(counting_names, stretch->region, json_true());
    }
    return it;
}

JmContender *jm_contender_new(const JmEvidence *evidence, const JmAccounting *accounting,
                              const GArray *batches, int index, gboolean timed) {
    JmContender *it = gather(evidence, batches, index, timed, NULL);
    if (timed && !jm_json_get_text(plan_of(evidence), "region", NULL))
        narrow(&it->sum, evidence->balance, batches, index);
    if (it->sum.region.open_s > 0)
        it->balance.whole = it->sum.region;
    it->evidence.balance = &it->balance;
    it->scope = jm_scope_choose(&it->evidence, accounting);
    return it;
}

JmContender *jm_contender_counting(const JmContender *timed, const GArray *batches, int index,
                                   json_t *names) {
    if (json_is_number(json_object_get(plan_of(&timed->evidence), "units")))
        return NULL;
    g_autoptr(json_t) set = json_object();
    g_autoptr(JmContender) it = gather(&timed->evidence, batches, index, TRUE, set);
    it->scope = timed->scope;
    for (void *at = json_object_iter(set); at; at = json_object_iter_next(set, at))
        json_array_append_new(names, json_string(json_object_iter_key(at)));
    return it->samples->len > 0 && it->sum.region.count == timed->sum.region.count
               ? g_steal_pointer(&it)
               : NULL;
}

void jm_contender_free(JmContender *contender) {
    g_array_unref(contender->samples);
    clear_sample(&contender->sum);
    g_free(contender);
}

JmFigure jm_quantity_time(G_GNUC_UNUSED const JmScope *scope, const JmRegionBalance *region) {
    return jm_figure_new(JM_KIND_MEASURED, region->open_s, "s", "clock");
}

JmFigure jm_quantity_cpu_time(const JmScope *scope, const JmRegionBalance *region) {
    return jm_estimate_cpu_time(&scope->estimate, scope->evidence, region);
}

static JmFigure cost_of(const JmScope *scope, const JmRegionBalance *region) {
    JmScope widened = *scope;
    widened.adds_estimate |= scope->work_unmeasured;
    JmFigure energy = jm_scope_energy(&widened, region);
    return jm_figure_is_missing(jm_scope_energy(&widened, &scope->evidence->balance->whole))
               ? jm_quantity_time(scope, region)
               : energy;
}

static JmFigure by_plan(JmFigure cost, const JmScope *scope, const JmRegionBalance *region) {
    const json_t *plan = json_object_get(scope->evidence->journal->facts, "bench");
    if (!json_is_true(json_object_get(plan, "by_unit")) || !(region->units > 0))
        return cost;
    return jm_figure_scale(cost, (double)region->count / region->units, cost.unit);
}

JmFigure jm_quantity_cost(const JmScope *scope, const JmRegionBalance *region) {
    return by_plan(cost_of(scope, region), scope, region);
}

JmFigure jm_quantity_shown_cost(const JmScope *scope, const JmRegionBalance *region) {
    return by_plan(jm_scope_energy(scope, region), scope, region);
}

JmFigure jm_sample_figure(const JmContender *contender, const JmSample *sample,
                          JmQuantity quantity) {
    JmFigure figure = quantity(&contender->scope, &sample->region);
    if (sample->region.count == 0)
        return jm_figure_missing(figure.unit, figure.boundary, "no run of it finished");
    return jm_figure_scale(figure, 1.0 / sample->region.count, figure.unit);
}

double *jm_contender_values(const JmContender *contender, JmQuantity quantity) {
    double *values = g_new(double, contender->samples->len);
    for (guint i = 0; i < contender->samples->len; i++)
        values[i] =
            jm_sample_figure(contender, &g_array_index(contender->samples, JmSample, i), quantity)
                .value;
    return values;
}
