/* libjoulemark: tells the meter which part of a program is which.
 *
 *     jm_unit("predict", "forecast");
 *     jm_begin("predict");
 *     predict(model, 24);
 *     jm_end("predict", 24);
 *
 * Link with -ljoulemark and start the program with `joulemark run`. Outside the meter, every call
 * returns at once and does nothing. The jm_live functions, further down, start a meter from within
 * the program and read its figures.
 *
 * Any thread, child process or signal handler may make marks. No mark prints, aborts, blocks,
 * allocates or changes errno. Strings are copied, are UTF-8, and hold 1 to JM_MAX_NAME bytes. A
 * mark with a bad argument becomes a note in the run, which keeps the rest. */
#ifndef JOULEMARK_H
#define JOULEMARK_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define JM_MAX_NAME 255

/* Opens a span of `region`.
 *
 * Marks pair by name, across threads and processes. Spans may nest, overlap and repeat; a region is
 * the union of its spans, so concurrent requests under one name count once. A mark records when it
 * was called: wait for the GPU first. */
void jm_begin(const char *region);

/* Closes a span of `region` that delivered `units` pieces of work: tokens, images, steps. `units`
 * is finite and not negative; pass 0 if there is nothing to count. */
void jm_end(const char *region, double units);

/* Names the unit of `region`, in the singular: "token". Once is enough, before or after its marks.
 * A region keeps the first unit that it is given. */
void jm_unit(const char *region, const char *unit);

/* Reports a quality of the result, such as accuracy. `item` says what it was measured on, such as a
 * data set, and may be NULL. `value` is finite. */
void jm_metric(const char *name, const char *item, double value);

typedef enum {
    JM_MARKS_METERED = 0,      /* marks reach a meter */
    JM_MARKS_NO_METER = 1,     /* JOULEMARK_MARKS is not set, or its meter has finished */
    JM_MARKS_UNREACHABLE = 2,  /* it names no marks file that this process can open */
    JM_MARKS_OTHER_HOST = 3,   /* the meter runs on another machine, or ran before a reboot */
    JM_MARKS_OTHER_CLOCK = 4,  /* a time namespace sets this process's clock apart */
    JM_MARKS_OTHER_VERSION = 5 /* the meter and this library disagree on the file's layout */
} JmMarksStatus;

/* Whether marks reach a meter. Anything past JM_MARKS_NO_METER means that a meter expects marks and
 * does not get them. The run notes that by itself, but for JM_MARKS_UNREACHABLE, which only the
 * program can report. */
JmMarksStatus jm_marks_status(void);

/* A sentence for people, with the remedy. Static, and never NULL. */
const char *jm_marks_status_text(JmMarksStatus status);

/* A live run: a meter that this program can ask for figures.
 *
 *     JmLive *live = jm_live_start(NULL);
 *     jm_begin("predict"); predict(model, 24); jm_end("predict", 24);
 *     JmLiveResult result;
 *     jm_live_read(live, "predict", NULL, &result);
 *     puts(result.per_unit.text);
 *     jm_live_stop(live, JM_LIVE_COMPLETE);
 *     jm_live_close(live);
 *
 * These calls wait for the meter and allocate, so they are not for signal handlers. They never
 * print or abort. On failure they return NULL or -1, and jm_live_error says why; a NULL `live` is
 * such a failure. Any thread or forked child may read at any time before jm_live_close. */
typedef struct JmLive JmLive;

/* Starts a meter for this process and its descendants, takes the idle baseline, and returns once
 * the run has begun. `options` are those of `joulemark run`, such as {"--idle", "0", NULL}, or
 * NULL; errno is EINVAL if they were refused. Marks go to the latest meter that is still running.
 * Starting and stopping call setenv, so that new processes find that meter. */
JmLive *jm_live_start(const char *const *options);

/* The meter that marks go to now, such as that of `joulemark run`. It cannot be stopped here. */
JmLive *jm_live_join(void);

typedef enum { JM_LIVE_COMPLETE, JM_LIVE_FAILED, JM_LIVE_INTERRUPTED } JmLiveEnding;

/* Ends and stores the run, which stays readable. Only the process that started it can, once. */
int jm_live_stop(JmLive *live, JmLiveEnding ending);

/* Frees `live`. A run that this process started and did not stop is stored as interrupted. */
void jm_live_close(JmLive *live);

/* Takes a further idle baseline, for so long or, with 0, until the draw is steady (1 to 5 s). It is
 * loaded if a process holds the device. A run keeps its first bare baseline and its latest loaded
 * one. */
int jm_live_idle(JmLive *live, double seconds);

typedef enum { JM_LIVE_MEASURED, JM_LIVE_ESTIMATED, JM_LIVE_BORROWED, JM_LIVE_MISSING } JmLiveKind;

typedef struct {
    double value;     /* NaN if missing */
    double low, high; /* the 95% interval or an estimate's range; high may be infinite */
    JmLiveKind kind;
    int work_unmeasured; /* the work ran on a part that no sensor saw */
    char text[256];      /* for people, with all that qualifies the value */
} JmLiveFigure;

/* A whole run's per_unit is that of the region that counts its units. */
typedef struct {
    JmLiveFigure energy, above_idle, per_unit; /* joules */
    JmLiveFigure mean_power;                   /* watts */
    JmLiveFigure idle, idle_loaded;            /* watts; given for the whole run only */
    double duration_s, count, units;           /* NaN if unknown */
    int above_loaded_idle;                     /* above_idle rests on a loaded baseline */
} JmLiveResult;

/* Some of a region's spans: those between two times of jm_now_ns, with their number and units as
 * the caller counted them. For a single span, take the times right at its two marks. */
typedef struct {
    int64_t from_ns, to_ns;
    int64_t count;
    double units;
} JmLiveWindow;

int64_t jm_now_ns(void);

/* The figures of the whole run (`region` NULL), of a region, or of a window of it. Waits until the
 * sensors' readings reach that far: two ticks at most. Only the latest few thousand spans can be
 * read through a window. On failure the figures are missing. */
int jm_live_read(JmLive *live, const char *region, const JmLiveWindow *window,
                 JmLiveResult *result);

/* A window that ends by this time is read without waiting for a sensor. */
int64_t jm_live_horizon_ns(JmLive *live);

typedef enum { JM_LIVE_JSON, JM_LIVE_TEXT, JM_LIVE_HTML } JmLiveFormat;

/* What jm_live_read reads, in full. JSON is that of `joulemark show`, or an entry of its "regions",
 * with a "text" in each figure. Text and HTML are for the whole run only. Free it with free(). */
char *jm_live_report(JmLive *live, const char *region, const JmLiveWindow *window,
                     JmLiveFormat format);

/* Makes `runs` executions of one contender, counted from 0, and waits until their work is done, on
 * the GPU too. Anything but 0 ends the bench. */
typedef int (*JmLiveWork)(void *context, int contender, int64_t runs);

/* Benches the contenders that the NULL-terminated `names` name, as `joulemark bench` does commands.
 * `options` are NULL, or such as {"--precision=1%", NULL}: --precision, --max-time, --runs,
 * --min-runs, --max-runs, --warmup, --region, --units and --seed, each with "=" before its value.
 * errno is EINVAL if they were refused, and ECANCELED if `work` ended the bench, whose finished
 * runs are kept. Only the thread that started `live` can call this, once. */
int jm_live_bench(JmLive *live, const char *const *names, const char *const *options,
                  JmLiveWork work, void *context);

/* The figures of one execution of a contender; `count` is of its runs. jm_live_report has the rest.
 */
int jm_live_read_bench(JmLive *live, int contender, JmLiveResult *result);

/* Why this thread's latest call failed. */
const char *jm_live_error(void);

#ifdef __cplusplus
}
#endif

#endif
