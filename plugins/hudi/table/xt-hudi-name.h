/* xt-hudi-name.h: what the name of a file says.
 *
 *     base      ID_TOKEN_TIME.EXTENSION
 *     log       .ID_TIME.log.VERSION_TOKEN, and with .cdc after it for change data
 *     external  NAME_TIME_hudiext or NAME_TIME_fg%3DSUBFOLDER_hudiext, which only the metadata table holds */
#pragma once
#include "xt-buffer.h"

#define XT_HUDI_EXTERNAL_SUFFIX "_hudiext"
/* Marks a folder as a partition. An extension may follow. */
#define XT_HUDI_PARTITION_MARKER ".hoodie_partition_metadata"

typedef enum {
    XT_HUDI_NAME_OTHER,
    XT_HUDI_NAME_BASE,
    XT_HUDI_NAME_EXTERNAL,
    XT_HUDI_NAME_LOG,
    XT_HUDI_NAME_CHANGE_LOG,
} XtHudiNameKind;

/* Borrows from the name. Members that do not apply are empty. */
typedef struct {
    XtHudiNameKind kind;
    XtView file_id;   /* of an external file: its real name */
    XtView time;      /* of a log file: that of its base file before table version 8, and of its writer since */
    XtView token;     /* of the task that wrote it */
    XtView extension; /* of a base file, with its dot */
    XtView subfolder; /* of an external file: where it lies below its partition, URL-encoded */
    gint64 log_version;
} XtHudiName;

XtHudiName xt_hudi_name_parse(XtView name);
/* Appends the external name of the file @real_name. */
void xt_hudi_name_put_external(XtBuffer *out, XtView real_name, XtView time);
/* The order in which the log files of one file group are read. */
int xt_hudi_name_compare_logs(const XtHudiName *a, const XtHudiName *b);
