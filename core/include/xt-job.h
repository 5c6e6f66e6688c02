/* xt-job.h: the sync of one table, as plugins see it: its options, its messages and its threads. All thread-safe. */
#pragma once
#include "xt-error.h"

typedef struct XtJob XtJob;

/* Returns: the value of an option of xt_request_set(), or NULL if it is not set. */
XT_API const char *xt_job_option(const XtJob *job, const char *option);

/* A sync gives each distinct warning or advice once. Texts start in lower case and have no final full stop. */
XT_API void xt_job_warn(XtJob *job, const char *format, ...) G_GNUC_PRINTF(2, 3);
XT_API void xt_job_advise(XtJob *job, const char *format, ...) G_GNUC_PRINTF(2, 3);
XT_API void xt_job_detail(XtJob *job, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Something may give wrong rows. Warns if the user passed `--accept @risk`; otherwise fails with XT_ERROR_REFUSED,
 * and adds that flag to the message as a way out. */
XT_API gboolean xt_job_risk(XtJob *job, const char *risk, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5) XT_CHECKED;

typedef enum {
    XT_READER_SPARK_3_4 = 1 << 0,
    XT_READER_SPARK_3_5 = 1 << 1,
    XT_READER_SPARK = XT_READER_SPARK_3_4 | XT_READER_SPARK_3_5,
    XT_READER_DUCKDB = 1 << 2,
    XT_READER_DELTA_RS = 1 << 3,
    XT_READER_PYICEBERG = 1 << 4,
    XT_READER_HUDI_RS = 1 << 5,
    XT_READER_TRINO = 1 << 6,
    XT_READER_ATHENA = 1 << 7,
    XT_READER_REDSHIFT = 1 << 8,
    XT_READER_SNOWFLAKE = 1 << 9,
    XT_READER_BIGQUERY = 1 << 10,
    XT_READER_DATABRICKS = 1 << 11,
} XtReaders;

/* The readers that the user named in --readers. */
XT_API XtReaders xt_job_readers(const XtJob *job);
/* @readers fail on a valid table. Warns "READERS: TEXT", or fails with XT_ERROR_REFUSED if --readers names one. */
XT_API gboolean xt_job_reader_limit(XtJob *job, XtReaders readers, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5) XT_CHECKED;

/* Fails with XT_ERROR_CANCELLED once the caller has asked to stop. I/O and tasks check this by themselves. */
XT_API gboolean xt_job_check(XtJob *job, GError **error) XT_CHECKED;

typedef enum {
    XT_WORK_CPU, /* as wide as --threads */
    XT_WORK_IO,  /* mostly waits for a store: as wide as the store likes its requests */
} XtWork;

/* A group of tasks that run on the context's threads. Tasks may add tasks, to their own group or to a new one. */
typedef struct XtTasks XtTasks;
typedef gboolean (*XtTaskFunc)(gpointer data, GError **error);

XT_API XtTasks *xt_tasks_new(XtJob *job, XtWork kind);
/* Queues the task, or runs it at once if enough are waiting, so a producer never gets far ahead. Hold no lock.
 * @destroy (nullable) is called on @data in any case.
 * Returns: FALSE once a task of the group has failed: stop adding, and get the error from xt_tasks_wait(). */
XT_API gboolean xt_tasks_add(XtTasks *tasks, XtTaskFunc func, gpointer data, GDestroyNotify destroy);
/* Helps with the group's tasks until all are done. Returns: FALSE with the first error. */
XT_API gboolean xt_tasks_wait(XtTasks *tasks, GError **error) XT_CHECKED;
/* Drops the tasks that have not started, and waits for the others: declare it after what they use. */
XT_API void xt_tasks_free(XtTasks *tasks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtTasks, xt_tasks_free)

typedef gboolean (*XtIndexFunc)(gsize index, gpointer data, GError **error);

/* Calls @func for 0 to @count - 1, in parallel and roughly in order, until one call fails. */
XT_API gboolean xt_tasks_for_each(XtJob *job, XtWork kind, gsize count, XtIndexFunc func, gpointer data,
                                  GError **error) XT_CHECKED;
