/* xt-delta-test.h: a Delta table in a scratch folder. JSON is written with ' for ", and with ` for \". */
#pragma once
#include "xt-job-private.h"
#include "xt-open.h"
#include "xt-test.h"

#define COLUMN_WITH(name, type, annotations)                                                                           \
    "{`name`:`" name "`,`type`:" type ",`nullable`:true,`metadata`:{" annotations "}}"
#define COLUMN(name, type) COLUMN_WITH(name, "`" type "`", "")
#define STRUCT(columns) "{`type`:`struct`,`fields`:[" columns "]}"
#define METADATA_OF(columns, partitions, properties)                                                                   \
    "{'id':'t1','schemaString':'" STRUCT(columns) "','partitionColumns':[" partitions "],'configuration':{" properties \
                                                  "}}"
#define METADATA(columns, partitions, properties) "{'metaData':" METADATA_OF(columns, partitions, properties) "}\n"
#define PROTOCOL "{'protocol':{'minReaderVersion':1,'minWriterVersion':2}}\n"

typedef struct {
    XtContext *context;
    XtJob *job;
    XtTestFolder *root;
    XtFormat format;
} XtDeltaTest;

XtDeltaTest *xt_delta_test_new(void);
void xt_delta_test_free(XtDeltaTest *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtDeltaTest, xt_delta_test_free)

/* Returns: (transfer full): real JSON. */
char *xt_delta_test_json(const char *text);
/* Writes @name in the log, or the commit of @version. */
void xt_delta_test_write(const XtDeltaTest *test, const char *name, const char *text);
void xt_delta_test_commit(const XtDeltaTest *test, int version, const char *text);
XtSource *xt_delta_test_open(const XtDeltaTest *test, GError **error);
/* Returns: (transfer full): the newest version's live files or changes, sorted, as "-path[values]{dead rows} ...". */
char *xt_delta_test_list(const XtDeltaTest *test, gboolean changes, GError **error);
void xt_delta_test_assert_files(const XtDeltaTest *test, const char *want);
/* Returns: (transfer full): the job's warnings, a line each. */
char *xt_delta_test_warnings(const XtDeltaTest *test);
