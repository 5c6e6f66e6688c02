/* xt-readers.h: the names of query engines, as --readers takes them and warnings give them. */
#pragma once
#include "xt-job.h"

/* @names: in lower case, separated by commas. Fails with XT_ERROR_USAGE. */
gboolean xt_readers_parse(const char *names, XtReaders *readers, GError **error) XT_CHECKED;
char *xt_readers_describe(XtReaders readers);
