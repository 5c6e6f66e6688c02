/* xt-checksums.h: the file .NAME.crc that Hadoop keeps beside each file on a local disk. It holds a CRC-32 for each
 * chunk of the file, and Hadoop's readers fail where one is wrong. Thread-safe. */
#pragma once
#include "xt-error.h"
#include "xt-view.h"

typedef struct XtChecksums XtChecksums;

/* Returns: (transfer full): where the checksums of @location would be. */
char *xt_checksums_locate(const char *location);
/* Returns: (transfer full): NULL if there are none that Hadoop would use. */
XtChecksums *xt_checksums_open(const char *location);
guint32 xt_checksums_chunk_size(const XtChecksums *checksums);
/* Both fail with XT_ERROR_CORRUPT. @bytes are whole chunks from @offset on, or end with the file. */
gboolean xt_checksums_check_size(const XtChecksums *checksums, guint64 size, GError **error) XT_CHECKED;
gboolean xt_checksums_check(const XtChecksums *checksums, guint64 offset, XtView bytes, GError **error) XT_CHECKED;
void xt_checksums_free(XtChecksums *checksums);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtChecksums, xt_checksums_free)
