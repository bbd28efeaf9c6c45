#include "meter/node.h"

#include "meter/control.h"
#include "os/process_identity.h"

typedef struct Node Node;

typedef struct {
    Node *node;
    JmLink *link;
    GThread *thread;
    json_t *entry; /* in the job's "ranks"; NULL unless it has joined and not left */
    int tree;
} Caller;

typedef struct {
    Caller *caller;
    char *line; /* NULL once it has hung up */
} Request;

struct Node {
    JmMeter *meter;
    JmDoor *door;
    GAsyncQueue *requests;
    GPtrArray *callers;   /* the door's thread has it until that ends */
    GPtrArray *waiting;   /* for the start */
    json_t *job;          /* the fact; NULL until a rank joins */
    json_t *unused;       /* the ids of this meter's sensors that no rank sees, as keys */
    json_t *reached;      /* the ids of all its sensors, as keys */
    json_t *helper_doors; /* by sensor's id */
    json_t *worst;        /* the end that speaks for the node */
    int present, expected;
    int64_t due_ns; /* when to start at the latest; after that, the latest end of a rank */
    gboolean is_over;
};

static void free_request(void *data) {
    g_free(((Request *)data)->line);
    g_free(data);
}

static void *hear_caller(void *context) {
    Caller *caller = context;
    for (const char *line = ""; line;) {
        line = jm_link_next_request(caller->link, INT64_MAX);
        Request request = {caller, g_strdup(line)};
        g_async_queue_push(caller->node->requests, g_memdup2(&request, sizeof request));
        jm_meter_wake(caller->node->meter);
    }
    return NULL;
}

static void *keep_door(void *context) {
    Node *node = context;
    for (JmLink *link; (link = jm_link_new(jm_os_door_accept(node->door)));) {
        Caller *caller = g_memdup2(&(Caller){node, link}, sizeof *caller);
        g_ptr_array_add(node->callers, caller);
        caller->thread = g_thread_new("rank", hear_caller, caller);
    }
    return NULL;
}

static void dismiss(void *data) {
    Caller *caller = data;
    jm_link_hang_up(caller->link);
    g_thread_join(caller->thread);
    jm_link_free(caller->link);
    g_free(caller);
}

static void reply_json(Caller *caller, const json_t *value) {
    g_autofree char *line = jm_json_line(value);
    jm_link_reply(caller->link, JM_REPLY_OK, line ? line : "");
}

static json_t *keys_of(json_t *object) {
    json_t *keys = json_array();
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        json_array_append_new(keys, json_string(json_object_iter_key(at)));
    return keys;
}

static void record_job(Node *node) {
    json_object_set_new(node->job, "elsewhere", keys_of(node->helper_doors));
    /* On a cluster, whatever else keeps the node busy is somebody else's job. */
    g_autoptr(json_t) facts =
        json_pack("{sO s{ss so sO}}", "job", node->job, "focus", "cpu", "tree", "left_out",
                  keys_of(node->unused), "helper", json_object_get(node->job, "helper"));
    jm_meter_add_facts(node->meter, facts);
}

/* A sensor keeps the door that it was first given, so no two helpers count it. */
static json_t *claim(Node *node, const json_t *sensors) {
    json_t *doors = json_object(), *new_door = NULL;
    for (size_t i = 0; i < json_array_size(sensors); i++) {
        json_t *sensor = json_array_get(sensors, i);
        const char *id = json_string_value(sensor);
        if (!id || json_object_get(node->reached, id)) {
            json_object_del(node->unused, id);
            continue;
        }
        if (!json_object_get(node->helper_doors, id)) {
            new_door = new_door ? new_door : sensor;
            json_object_set(node->helper_doors, id, new_door);
        }
        const char *door = jm_json_get_text(node->helper_doors, id, "");
        if (!json_object_get(doors, door))
            json_object_set_new(doors, door, json_array());
        json_array_append(json_object_get(doors, door), sensor);
    }
    return doors;
}

static void join(Node *node, Caller *caller, const json_t *rank) {
    if (!node->job) {
        node->job =
            json_pack("{sb s[]}", "helper", json_is_true(json_object_get(rank, "helper")), "ranks");
        json_object_update_missing(node->job, json_object_get(rank, "job"));
        node->expected = jm_json_get_count(rank, "local_size", 1);
        node->due_ns = jm_os_now_ns() + JM_GATHERING_NS;
        jm_meter_add_facts(node->meter, json_object_get(rank, "facts"));
    }
    g_autofree char *space = jm_os_process_space();
    gboolean is_near = g_strcmp0(space, jm_json_get_text(rank, "space", NULL)) == 0;
    caller->tree = jm_meter_add_rank(node->meter, is_near ? jm_json_get_count(rank, "pid", 0) : 0);
    caller->entry =
        json_pack("{si ss}", "rank", jm_json_get_count(rank, "rank", 0), "status", "running");
    json_array_append_new(json_object_get(node->job, "ranks"), caller->entry);
    node->present++;
    node->expected--;
    g_autoptr(json_t) doors = claim(node, json_object_get(rank, "sensors"));
    if (jm_meter_phase(node->meter) == JM_METER_RUNNING)
        record_job(node);
    reply_json(caller, doors);
}

/* A launcher ends the other ranks when one fails, so the first bad end is the cause. */
static json_t *finish(Node *node, int64_t time_ns) {
    node->is_over = TRUE;
    if (jm_meter_phase(node->meter) != JM_METER_RUNNING)
        return NULL;
    record_job(node);
    JmOutcome outcome = {time_ns, jm_json_get_text(node->worst, "status", "complete"),
                         (int)json_integer_value(json_object_get(node->worst, "exit_status")),
                         .signal_name = jm_json_get_text(node->worst, "signal", "")};
    return jm_meter_stop(node->meter, &outcome);
}

/* `end` is NULL if the rank was killed. */
static void leave(Node *node, Caller *caller, json_t *end) {
    int64_t time_ns = end ? json_integer_value(json_object_get(end, "time_ns")) : jm_os_now_ns();
    json_t *entry = g_steal_pointer(&caller->entry);
    json_object_del(end, "time_ns");
    json_object_set_new(entry, "status", json_string("killed"));
    json_object_update(entry, end);
    if (!node->worst && !g_str_equal(jm_json_get_text(entry, "status", ""), "complete"))
        node->worst = entry;
    jm_meter_settle_rank(node->meter, caller->tree, jm_json_get_number(end, "cpu_s", 0));
    node->due_ns =
        jm_meter_phase(node->meter) == JM_METER_NEW ? node->due_ns : MAX(node->due_ns, time_ns);
    if (--node->present == 0 && !end)
        jm_meter_add_note(node->meter, "abandoned",
                          "The node's last rank was killed, so its run ends there; the work itself "
                          "may have gone on.");
    g_autoptr(json_t) run = node->present == 0 ? finish(node, node->due_ns) : NULL;
    reply_json(caller, run);
}

static void answer(Node *node, Caller *caller, const char *line) {
    const char *space = line ? strchr(line, ' ') : NULL;
    g_autoptr(json_t) argument = space ? json_loads(space, 0, NULL) : NULL;
    if (!line && caller->entry)
        leave(node, caller, NULL);
    else if (!line)
        return;
    else if (!caller->entry && json_is_object(argument) && g_str_has_prefix(line, "join "))
        join(node, caller, argument);
    else if (caller->entry && g_str_has_prefix(line, "start "))
        g_ptr_array_add(node->waiting, caller);
    else if (caller->entry && json_is_object(argument) && g_str_has_prefix(line, "leave "))
        leave(node, caller, argument);
    else
        jm_link_reply(caller->link, JM_REPLY_ERROR, "the meter does not know that request");
}

static void start_when_gathered(Node *node) {
    if (jm_meter_phase(node->meter) == JM_METER_NEW) {
        if (node->expected > 0 && jm_os_now_ns() < node->due_ns)
            return;
        node->is_over = !node->job;
        if (node->is_over)
            return;
        record_job(node);
        jm_meter_start(node->meter);
        node->due_ns = jm_os_now_ns();
    }
    const char *path = jm_meter_marks_path(node->meter);
    for (guint i = 0; i < node->waiting->len; i++)
        jm_link_reply(((Caller *)node->waiting->pdata[i])->link, JM_REPLY_OK, path ? path : "");
    g_ptr_array_set_size(node->waiting, 0);
}

static void serve(Node *node) {
    JmDesk *desk = jm_desk_new(node->meter);
    while (!node->is_over) {
        Request *request = g_async_queue_try_pop(node->requests);
        if (request) {
            answer(node, request->caller, request->line);
            free_request(request);
            continue;
        }
        start_when_gathered(node);
        jm_control_answer_workload(node->meter, desk);
        jm_meter_turn(node->meter);
    }
    g_clear_pointer(&desk, jm_desk_free);
}

void jm_node_serve(JmMeter *meter, JmDoor *door) {
    g_autoptr(GAsyncQueue) requests = g_async_queue_new_full(free_request);
    g_autoptr(GPtrArray) callers = g_ptr_array_new_with_free_func(dismiss);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_autoptr(json_t) ids = jm_meter_sensor_ids(meter);
    g_autoptr(json_t) reached = json_object();
    for (size_t i = 0; i < json_array_size(ids); i++)
        json_object_set_new(reached, json_string_value(json_array_get(ids, i)), json_true());
    g_autoptr(json_t) unused = json_copy(reached);
    g_autoptr(json_t) helper_doors = json_object();
    Node node = {meter,
                 door,
                 requests,
                 callers,
                 waiting,
                 .unused = unused,
                 .reached = reached,
                 .helper_doors = helper_doors,
                 .expected = 1,
                 .due_ns = jm_os_now_ns() + 5 * JM_GATHERING_NS};
    jm_meter_disown(meter);
    GThread *keeper = g_thread_new("door", keep_door, &node);
    serve(&node);
    jm_os_door_shut(door);
    g_thread_join(keeper);
    g_ptr_array_set_size(callers, 0); /* their threads use the node to the last */
    json_decref(node.job);
}
