#include "xt-hudi-change.h"

#define SPOOL_MEMORY ((gsize)12 << 20)

XtHudiChange *xt_hudi_change_new(const char *root, XtHudiColumns *columns)
{
    XtHudiChange *change = g_new0(XtHudiChange, 1);

    change->root = root;
    change->columns = columns;
    change->paths = xt_spool_new(SPOOL_MEMORY);
    change->names = xt_spool_new(SPOOL_MEMORY);
    change->stats = xt_spool_new(0);
    return change;
}

void xt_hudi_change_free(XtHudiChange *change)
{
    if (!change)
        return;
    g_clear_pointer(&change->paths, xt_spool_free);
    g_clear_pointer(&change->names, xt_spool_free);
    g_clear_pointer(&change->stats, xt_spool_free);
    g_free(change);
}

/* @scratch is reused from file to file. */
static gboolean add_file(XtHudiChange *change, const XtFile *file, XtHudiFate fate, GChecksum *md5, XtBuffer *scratch,
                         GError **error)
{
    XtHudiFacts facts = { file->size, file->rows, fate };
    XtHudiFileKey file_key;
    XtHudiNameKey name_key;
    XtView folder, name;

    if (!xt_hudi_split_path(change->root, file, &folder, &name, error))
        return FALSE;
    file_key = xt_hudi_file_key(md5, folder, name);
    name_key = (XtHudiNameKey){ .name = file_key.name, .partition = file_key.partition };

    scratch->len = 0;
    xt_buffer_put_le(scratch, name.len, 4);
    xt_buffer_put_view(scratch, name);
    if (fate != XT_HUDI_REMOVED && file->stats && file->rows >= 0) {
        gboolean usable = xt_hudi_columns_put_file(change->columns, file, scratch);

        xt_buffer_put_byte(scratch, usable != FALSE);
        facts.fate |= XT_HUDI_MEASURED | (usable ? XT_HUDI_USABLE : 0);
        if (!xt_spool_add(change->stats, XT_HUDI_KEY(file_key), xt_buffer_view(scratch), error))
            return FALSE;
    }

    scratch->len = 0;
    xt_buffer_put(scratch, &facts, sizeof facts);
    xt_buffer_put_view(scratch, name);
    if (!xt_spool_add(change->names, XT_HUDI_KEY(name_key), xt_buffer_view(scratch), error))
        return FALSE;

    scratch->len = 0;
    xt_buffer_put_view(scratch, xt_hudi_partition_key(folder));
    xt_buffer_put_byte(scratch, '\0');
    xt_buffer_put_view(scratch, name);
    return fate == XT_HUDI_INHERITED || xt_spool_add(change->paths, xt_buffer_view(scratch), XT_HUDI_KEY(facts), error);
}

gboolean xt_hudi_change_add(XtHudiChange *change, const XtFileList *files, XtHudiFate fate, GError **error)
{
    g_autoptr(GChecksum) md5 = g_checksum_new(G_CHECKSUM_MD5);
    g_auto(XtBuffer) scratch = { 0 };

    for (guint i = 0; i < files->count; i++) {
        if (!add_file(change, files->files[i], fate, md5, &scratch, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean report(XtView key, XtHudiFacts facts, XtHudiPathFunc func, gpointer data, GError **error)
{
    XtHudiPath path = { .partition = xt_view_of(key.text), .facts = facts };

    path.name = xt_view_slice(key, path.partition.len + 1, key.len - path.partition.len - 1);
    return func(&path, data, error);
}

gboolean xt_hudi_change_for_each(XtHudiChange *change, XtHudiPathFunc func, gpointer data, GError **error)
{
    g_autoptr(XtSpoolReader) reader = xt_spool_read(change->paths);
    g_auto(XtBuffer) open_key = { 0 };
    XtHudiFacts facts = { 0 };
    XtView key, value;

    while (xt_spool_reader_next(reader, &key, &value)) {
        guint64 fate = xt_view_equal(key, xt_buffer_view(&open_key)) ? facts.fate : 0;

        if (!fate && open_key.len && !report(xt_buffer_view(&open_key), facts, func, data, error))
            return FALSE;
        open_key.len = 0;
        xt_buffer_put_view(&open_key, key);
        memcpy(&facts, value.data, sizeof facts); /* an addition comes after its removal */
        facts.fate |= fate;
    }
    return xt_spool_reader_check(reader, error) &&
           (!open_key.len || report(xt_buffer_view(&open_key), facts, func, data, error));
}
