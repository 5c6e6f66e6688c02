/* xt-spool.h: sorts any number of records in bounded memory, spilling to unnamed files in TMPDIR. */
#pragma once
#include "xt-error.h"
#include "xt-view.h"

typedef struct XtSpool XtSpool;
typedef struct XtSpoolReader XtSpoolReader;

/* @memory: the most bytes that it holds; 0 for 24 MB. It spills once half of them are in use. */
XT_API XtSpool *xt_spool_new(gsize memory);
/* Copies the record. Thread-safe. */
XT_API gboolean xt_spool_add(XtSpool *spool, XtView key, XtView value, GError **error) XT_CHECKED;
XT_API guint64 xt_spool_count(const XtSpool *spool);
XT_API void xt_spool_free(XtSpool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtSpool, xt_spool_free)

/* Ends the adding. A spool may be read many times, also at once; it must outlive its readers. */
XT_API XtSpoolReader *xt_spool_read(XtSpool *spool);
/* Gives the records in byte order of their keys, and equal keys in the order of their adding. The views are valid
 * until the next call. Returns: FALSE at the end, or on a failure, which xt_spool_reader_check() then reports. */
XT_API gboolean xt_spool_reader_next(XtSpoolReader *reader, XtView *key, XtView *value);
XT_API gboolean xt_spool_reader_check(XtSpoolReader *reader, GError **error) XT_CHECKED;
XT_API void xt_spool_reader_free(XtSpoolReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtSpoolReader, xt_spool_reader_free)
