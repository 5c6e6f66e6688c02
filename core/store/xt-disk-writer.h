/* xt-disk-writer.h: appends to an open local file. Failures set errno. */
#pragma once
#include "xt-view.h"

typedef struct {
    int fd; /* borrowed, and empty at first */
    /* Set it before the first write, for a file that is not read again soon. If that turns out large, it bypasses the
     * page cache, where the kernel would copy it on one core and push out pages of more use. */
    gboolean bypasses_cache;

    /* Private: */
    guint64 written;
    gboolean is_direct;
    guint8 *chunk;
    gsize chunk_len;
} XtDiskWriter;

gboolean xt_disk_writer_put(XtDiskWriter *writer, XtView bytes);
/* Writes what is left, and waits until the disk has all of it. */
gboolean xt_disk_writer_finish(XtDiskWriter *writer);
void xt_disk_writer_clear(XtDiskWriter *writer);
