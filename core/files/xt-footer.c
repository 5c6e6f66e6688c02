#include "xt-footer-private.h"

#include "xt-job-private.h"
#include "xt-location.h"
#include "xt-stored.h"

/* A second read costs little on a local disk, and copying bytes that no one needs costs more. */
#define LOCAL_TAIL_BYTES ((gsize)8 << 10)

gboolean xt_footer_blame(const XtFooter *footer, GError **error)
{
    if (error && *error && !strstr((*error)->message, footer->location))
        g_prefix_error(error, "%s: ", footer->location);
    return FALSE;
}

static GBytes *give_kept(gpointer tail, guint64 offset, gsize len, GError **error)
{
    return g_bytes_ref(tail);
}

typedef XtParquetFooter *(*Decode)(const XtParquetInput *input, GError **error);

static XtParquetFooter *parse(XtJob *job, XtFooter *footer, Decode decode, GError **error)
{
    const guint64 size = footer->reader.size;
    const gboolean is_remote = footer->input && !xt_location_is_local(xt_view_of(footer->location));
    g_autoptr(GBytes) tail = is_remote ? xt_footer_cache_find(xt_job_footers(job), footer->location, size) : NULL;

    footer->was_fetched = is_remote && !tail;
    return decode(tail ? &(XtParquetInput){ size, give_kept, tail, g_bytes_get_size(tail) } : &footer->reader, error);
}

void xt_footer_keep(XtJob *job, const XtFooter *footer)
{
    const XtView read = xt_view_of_bytes(footer->parquet->bytes);
    const gsize len = footer->parquet->tail_length;

    if (footer->was_fetched)
        xt_footer_cache_add(xt_job_footers(job), footer->location, footer->reader.size,
                            xt_view_slice(read, read.len - len, len));
}

static XtFooter *open_footer(XtJob *job, const XtFile *file, Decode decode, GError **error)
{
    g_autoptr(XtFooter) footer = g_new0(XtFooter, 1);

    footer->location = xt_view_dup(file->path);
    if (file->content) {
        footer->reader = xt_parquet_input_of_bytes(file->content);
    } else if ((footer->input = xt_input_open(job, footer->location, file->size, error))) {
        footer->reader = (XtParquetInput){ xt_input_size(footer->input), xt_input_read_func, footer->input,
                                           xt_location_is_local(file->path) ? LOCAL_TAIL_BYTES : 0 };
    } else {
        return NULL;
    }
    if ((footer->parquet = parse(job, footer, decode, error)))
        return g_steal_pointer(&footer);
    xt_footer_blame(footer, error);
    return NULL;
}

XtFooter *xt_footer_open(XtJob *job, const XtFile *file, GError **error)
{
    return open_footer(job, file, xt_parquet_footer_read, error);
}

XtFooter *xt_footer_read(XtJob *job, const char *location, gint64 size, GError **error)
{
    const XtFile file = { .path = xt_view_of(location), .size = size };
    XtFooter *footer = open_footer(job, &file, xt_parquet_footer_read_schema, error);

    if (footer) {
        xt_footer_keep(job, footer);
        g_clear_pointer(&footer->input, xt_input_free);
    }
    return footer;
}

void xt_footer_free(XtFooter *footer)
{
    if (!footer)
        return;
    g_clear_pointer(&footer->parquet, xt_parquet_footer_free);
    xt_input_free(footer->input);
    g_free(footer->location);
    g_free(footer);
}

XtDigest xt_footer_digest(const XtFooter *footer)
{
    return xt_digest(footer->parquet->schema_bytes);
}

XtSchema *xt_footer_schema(const XtFooter *footer, GError **error)
{
    g_auto(XtArena) arena = { 0 };
    XtSchema *schema = NULL;
    XtStoredField root;
    gboolean has_ids;

    if (!xt_stored_tree(&footer->parquet->schema, &arena, &root, &has_ids, error) ||
        !(schema = xt_stored_schema(&root, error)))
        xt_footer_blame(footer, error);
    return schema;
}
