/* xt-footer-private.h: a data file, open for its footer and its columns. */
#pragma once
#include "xt-footer.h"
#include "xt-io.h"
#include "xt-parquet-footer.h"

struct XtFooter {
    char *location;
    XtInput *input; /* NULL for a file that is in memory, and in a footer from xt_footer_read() */
    XtParquetInput reader;
    XtParquetFooter *parquet;
    gboolean was_fetched; /* from a remote store, and not from the job's cache */
};

/* Keeps the file open, so that its columns can be read. @file must outlive the result. */
XtFooter *xt_footer_open(XtJob *job, const XtFile *file, GError **error);
/* This sync may want the footer again, and should not have to fetch it twice. */
void xt_footer_keep(XtJob *job, const XtFooter *footer);
/* Puts the file's location before @error, unless it is there already. Returns: FALSE. */
gboolean xt_footer_blame(const XtFooter *footer, GError **error);
