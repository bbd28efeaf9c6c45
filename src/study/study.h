/* A study: the cells that a file asks for, and the steps that fill them. A step is one command of
 * joulemark. docs/study.md has the keys and the rules. */
#pragma once

#include "figure/json.h"
#include "yaml/document.h"

/* In the order in which they are taken: every cell has a figure before any is repeated, and a
 * server has fetched its weights before they are sized. */
typedef enum { JM_STEP_RUN, JM_STEP_LLM, JM_STEP_SCORE, JM_STEP_FIT, JM_STEP_BENCH } JmStepKind;
enum { JM_STEP_KINDS = JM_STEP_BENCH + 1, JM_MOST_CELLS = 2000 };

typedef struct {
    JmStepKind kind;
    const char *name;     /* its cell's, and its run's */
    GPtrArray *arguments; /* what follows the command's name */
    GPtrArray *inputs;    /* paths that it reads */
    GPtrArray *mentions;  /* words that may be paths, which it reads or writes */
    char *weights;        /* a model as `fit` takes it, or NULL */
    char *digest;         /* of its bank or prompts, or NULL */
    double rest_s;        /* before it, so that its baseline is not the last one's tail */
    char *folder;         /* of its run, once it is finished */
    char *failure;        /* why its latest attempt failed, or NULL */
} JmStep;

/* One contender on one data set and device. */
typedef struct {
    const char *contender, *data, *device; /* the last two are NULL if the matrix lacks them */
    char *name;
    JmStep *steps[JM_STEP_KINDS]; /* NULL where it has none */
} JmStudyCell;

typedef struct {
    JmYamlDocument *file;                   /* owns the borrowed texts */
    GPtrArray *contenders, *data, *devices; /* names; an axis that was not given holds one NULL */
    GPtrArray *cells;                       /* JmStudyCell: by device, data set, contender */
    GPtrArray *steps;                       /* JmStep */
    const char *title, *note;               /* each may be NULL */
    double memory_bytes;                    /* 0 if there is no budget */
    const char *metric;                     /* "accuracy" with a bank; NULL if there is none */
    gboolean lower_is_better;
    const char *region;      /* that commands are compared on; NULL for the whole run */
    const char *inference;   /* a region's name; NULL for those that count the units */
    GPtrArray *training;     /* regions' names */
    gboolean names_training; /* or else it is found as `cost` finds it */
    json_t *scenario;
} JmStudy;

/* Takes over the file, and checks all of it. Paths in it are taken from the current folder.
 * `metering` holds options for every step that meters, which win over the file's. */
JmStudy *jm_study_new(JmYamlDocument *file, const GPtrArray *metering, GError **error);
void jm_study_free(JmStudy *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JmStudy, jm_study_free)

/* "run", "llm", "score", "fit" or "bench". */
const char *jm_step_command(const JmStep *step);

gboolean jm_study_has_matrix(const JmStudy *study);
