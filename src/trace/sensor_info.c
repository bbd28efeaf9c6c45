#include "trace/sensor_info.h"

#include "figure/error.h"

static const char *const ROLES[] = {"part", "whole", "tree-clock", "machine-clock"};

void jm_sensor_info_clear(JmSensorInfo *info) {
    g_free(info->id);
    g_free(info->name);
    g_free(info->method);
    json_decref(info->facts);
    *info = (JmSensorInfo){0};
}

gboolean jm_sensor_info_is_clock(const JmSensorInfo *info) {
    return info->role == JM_ROLE_TREE_CLOCK || info->role == JM_ROLE_MACHINE_CLOCK;
}

static void set_if_known(json_t *object, const char *key, double value) {
    if (value != 0)
        json_object_set_new(object, key, json_real(value));
}

json_t *jm_sensor_info_to_json(const JmSensorInfo *info) {
    json_t *object = json_pack("{so so so ss ss sO*}", "id", jm_json_text(info->id), "name",
                               jm_json_text(info->name), "method", jm_json_text(info->method),
                               "boundary", jm_boundary_name(info->boundary), "role",
                               ROLES[info->role], "facts", info->facts);
    set_if_known(object, "bias", info->bias);
    set_if_known(object, "limit_w", info->limit_w);
    set_if_known(object, "gauge_window_s", info->gauge_window_s);
    set_if_known(object, "gauge_lag_s", info->gauge_lag_s);
    set_if_known(object, "gauge_lag_doubt_s", info->gauge_lag_doubt_s);
    set_if_known(object, "gauge_jitter_s", info->gauge_jitter_s);
    return object;
}

static gboolean parse_role(const char *name, JmRole *role) {
    for (*role = 0; *role < G_N_ELEMENTS(ROLES); ++*role)
        if (g_str_equal(name, ROLES[*role]))
            return TRUE;
    return FALSE;
}

static gboolean parse_boundary(const char *name, JmBoundary *boundary) {
    *boundary = JM_BOUNDARY_UNSTATED;
    return g_str_equal(name, jm_boundary_name(*boundary)) ||
           (jm_boundary_parse(name, boundary, NULL) && *boundary);
}

gboolean jm_sensor_info_parse(JmSensorInfo *info, const char *text, GError **error) {
    g_autoptr(json_t) object = json_loads(text, 0, NULL);
    const char *id, *name, *method, *boundary, *role;
    json_t *facts = NULL;
    if (json_unpack(object, "{ss ss ss ss ss s?o s?F s?F s?F s?F s?F s?F}", "id", &id, "name",
                    &name, "method", &method, "boundary", &boundary, "role", &role, "facts", &facts,
                    "bias", &info->bias, "limit_w", &info->limit_w, "gauge_window_s",
                    &info->gauge_window_s, "gauge_lag_s", &info->gauge_lag_s, "gauge_lag_doubt_s",
                    &info->gauge_lag_doubt_s, "gauge_jitter_s", &info->gauge_jitter_s) != 0 ||
        !parse_role(role, &info->role) || !parse_boundary(boundary, &info->boundary)) {
        g_set_error(error, JM_ERROR, JM_ERROR_FAILED, "a sensor's description is damaged");
        return FALSE;
    }
    info->id = g_strdup(id);
    info->name = g_strdup(name);
    info->method = g_strdup(method);
    info->facts = json_is_object(facts) ? json_incref(facts) : json_object();
    return TRUE;
}
