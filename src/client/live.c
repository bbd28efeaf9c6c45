/* Starting and stopping a meter, and which of several gets the marks. */
#include "client/live.h"

#include "client/attachment.h"
#include "client/marks_file.h"
#include "client/secret.h"
#include "os/clock.h"
#include "os/mapping.h"
#include "os/self.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The environment and the attachment belong to the whole process, so this state does too: the
 * running meters, latest first, and what the environment named before the first of them. */
static JmLive *innermost, *inherited;
static _Atomic int holder_pid;

static _Thread_local char error_text[512];

int jm_live_fail(const char *why) {
    snprintf(error_text, sizeof error_text, "%s", why);
    return -1;
}

const char *jm_live_error(void) {
    return error_text;
}

/* A lock that was held at a fork bears the parent's pid, so the child takes it over. */
static void lock(void) {
    int pid = jm_os_own_pid();
    while (atomic_exchange(&holder_pid, pid) == pid)
        jm_os_yield();
}

static void unlock(void) {
    holder_pid = 0;
}

static void free_live(JmLive *live) {
    if (!live)
        return;
    if (live->link)
        jm_link_free(live->link);
    free(live->marks_path);
    free(live->run_id);
    free(live);
}

static char *copy_variable(const char *name) {
    const char *value = jm_os_path_from_environment(name);
    return value && *value ? strdup(value) : NULL;
}

static JmLive *from_environment(void) {
    JmLive *live = calloc(1, sizeof *live);
    if (live) {
        live->marks_path = copy_variable(JM_MARKS_VARIABLE);
        live->run_id = copy_variable(JM_RUN_VARIABLE);
    }
    return live;
}

static void send_marks_to(const JmLive *live) {
    jm_os_set_variable(JM_MARKS_VARIABLE, live ? live->marks_path : NULL);
    jm_os_set_variable(JM_RUN_VARIABLE, live ? live->run_id : NULL);
    jm_marks_attach(live ? live->marks_path : NULL);
}

static void enter(JmLive *live) {
    lock();
    if (!innermost) {
        free_live(inherited);
        inherited = from_environment();
    }
    live->outer = innermost;
    live->is_running = true;
    send_marks_to(innermost = live);
    unlock();
}

/* False if it had left already. A forked child's marks keep going where they went. */
static bool leave(JmLive *live) {
    if (!atomic_exchange(&live->is_running, false))
        return false;
    lock();
    JmLive **place = &innermost;
    while (*place != live)
        place = &(*place)->outer;
    *place = live->outer;
    if (place == &innermost && live->parent_pid == jm_os_own_pid())
        send_marks_to(innermost ? innermost : inherited);
    unlock();
    return true;
}

static JmLink *spawn_meter(const char *const *options) {
    size_t count = 0;
    while (options && options[count])
        count++;
    char *program = jm_os_find_program("joulemark");
    const char **argv = calloc(count + 4, sizeof *argv);
    JmLink *link = NULL;
    if (program && argv) {
        memcpy(argv, (const char *[]){program, "meter", "--quiet"}, 3 * sizeof *argv);
        for (size_t i = 0; i < count; i++)
            argv[i + 3] = options[i];
        link = jm_link_new(jm_os_channel_spawn(argv));
    }
    if (!link)
        jm_live_fail(program ? "the program 'joulemark' could not be started"
                             : "the program 'joulemark' is not beside the library or on PATH");
    free(argv);
    free(program);
    return link;
}

static JmReply begin_run(JmLive *live, const char **text) {
    const int64_t patience_ns = JM_METER_PATIENCE_NS + JM_LONGEST_IDLE_S * JM_NS_PER_S;
    JmReply reply = jm_link_greeting(live->link, JM_METER_PATIENCE_NS, text);
    if (reply == JM_REPLY_OK)
        reply = jm_link_ask(live->link, "embed", NULL, JM_METER_PATIENCE_NS, text);
    if (reply == JM_REPLY_OK) /* nothing reads the answer to "stop" */
        reply = jm_link_ask(live->link, "abridge", NULL, JM_METER_PATIENCE_NS, text);
    if (reply == JM_REPLY_OK)
        reply = jm_link_ask(live->link, "start", NULL, patience_ns, text);
    if (reply != JM_REPLY_OK)
        return reply;
    live->marks_path = strdup(*text);
    reply = jm_link_ask(live->link, "folder", NULL, JM_METER_PATIENCE_NS, text);
    const char *slash = strrchr(*text, '/');
    live->run_id = strdup(slash ? slash + 1 : *text);
    return reply;
}

JmLive *jm_live_start(const char *const *options) {
    if (jm_options_hold_secret(options)) {
        jm_live_fail(JM_SECRET_REFUSAL);
        errno = EINVAL;
        return NULL;
    }
    const char *text = "out of memory";
    JmReply reply = JM_REPLY_ERROR;
    JmLink *link = spawn_meter(options);
    JmLive *live = link ? calloc(1, sizeof *live) : NULL;
    if (live) {
        *live = (JmLive){.link = link, .parent_pid = jm_os_own_pid()};
        reply = begin_run(live, &text);
    }
    if (reply == JM_REPLY_OK) {
        enter(live);
        return live;
    }
    if (link)
        jm_live_fail(text);
    if (link && !live)
        jm_link_free(link);
    free_live(live);
    errno = reply == JM_REPLY_USAGE ? EINVAL : EIO;
    return NULL;
}

JmLive *jm_live_join(void) {
    JmMarksStatus status = jm_marks_status();
    if (status != JM_MARKS_METERED) {
        jm_live_fail(jm_marks_status_text(status));
        return NULL;
    }
    lock();
    JmLive *live = from_environment();
    unlock();
    if (!live)
        jm_live_fail("out of memory");
    return live;
}

int jm_live_stop(JmLive *live, JmLiveEnding ending) {
    if (!live || live->parent_pid != jm_os_own_pid())
        return jm_live_fail("this process did not start that meter");
    char outcome[64];
    snprintf(outcome, sizeof outcome, "%" PRId64 " %s 0 0", jm_os_now_ns(),
             ending == JM_LIVE_COMPLETE ? "complete"
             : ending == JM_LIVE_FAILED ? "failed"
                                        : "interrupted");
    if (!leave(live))
        return jm_live_fail("that meter has stopped already");
    const char *text;
    JmReply reply = jm_link_ask(live->link, "stop", outcome, JM_METER_PATIENCE_NS, &text);
    return reply == JM_REPLY_OK ? 0 : jm_live_fail(text);
}

void jm_live_close(JmLive *live) {
    if (live && live->is_running && live->parent_pid == jm_os_own_pid())
        jm_live_stop(live, JM_LIVE_INTERRUPTED);
    if (live)
        leave(live);
    free_live(live);
}
