/* The files of the log as JSON, and which of them make up a version. */
#include "xt-delta-head.h"
#include "xt-delta-insight.h"
#include "xt-delta-lines.h"
#include "xt-delta-source.h"
#include "xt-parquet-show.h"
#include "xt-roaring-show.h"

/* The members that are strings with JSON in them. */
static const char *const embedded[] = { "stats", "schemaString", NULL };

/* Returns: NULL for a file that is not Delta's. */
static const char *kind_of(const char *location)
{
    XtView name = xt_location_name(xt_view_of(location));
    gboolean is_json = xt_view_has_suffix(name, ".json"), is_parquet = xt_view_has_suffix(name, ".parquet");

    if (xt_view_is(name, XT_DELTA_HINT_NAME))
        return "delta-last-checkpoint";
    if (xt_view_is(name, "_last_vacuum_info"))
        return "delta-last-vacuum";
    if (xt_view_has_prefix(name, "deletion_vector_") && xt_view_has_suffix(name, ".bin"))
        return "delta-deletion-vectors";
    if (is_parquet && xt_view_is(xt_location_name(xt_location_folder(xt_view_of(location))), XT_DELTA_SIDECAR_FOLDER))
        return "delta-sidecar";
    if (strspn(name.text, "0123456789") != XT_DELTA_VERSION_DIGITS || name.text[XT_DELTA_VERSION_DIGITS] != '.')
        return NULL;
    if (g_str_has_prefix(name.text + XT_DELTA_VERSION_DIGITS, ".checkpoint."))
        return is_json || is_parquet ? "delta-checkpoint" : NULL;
    if (g_str_equal(name.text + XT_DELTA_VERSION_DIGITS, ".crc"))
        return "delta-checksum";
    return is_json ? "delta-commit" : NULL;
}

gboolean xt_delta_knows_file(const char *location, XtView start)
{
    return kind_of(location) != NULL;
}

static gboolean dump_lines(XtJob *job, const XtDeltaFile *file, XtJsonStream *out, GError **error)
{
    xt_json_stream_begin_header(out, kind_of(file->location));
    if (!xt_json_stream_end(out, error))
        return FALSE;
    for (gsize chunk = 0; chunk < xt_delta_lines_chunk_count(file); chunk++) {
        g_auto(XtDeltaLines) lines = { 0 };
        XtView line;

        if (!xt_delta_lines_read(&lines, job, file, chunk, error))
            return FALSE;
        while (xt_delta_lines_next(&lines, &line)) {
            if (!xt_json_stream_copy(out, line, embedded, error))
                return !out->stopped && xt_delta_lines_blame(&lines, error);
        }
    }
    return TRUE;
}

static gboolean show_embedded(XtJsonWriter *json, const XtParquetField *leaf, const XtParquetValue *value)
{
    if (leaf->type != XT_PARQUET_BYTE_ARRAY || leaf->parent->parent == NULL || leaf->parent->parent->parent ||
        !(xt_view_is(leaf->name, embedded[0]) || xt_view_is(leaf->name, embedded[1])))
        return FALSE;
    xt_json_write_embedded(json, value->bytes);
    return TRUE;
}

static gboolean dump_file(XtJob *job, const char *location, XtJsonStream *out, GError **error)
{
    g_autoptr(XtInput) input = xt_input_open(job, location, -1, error);
    g_autoptr(GBytes) content = NULL;

    if (!input)
        return FALSE;
    if (g_str_has_suffix(location, ".json"))
        return dump_lines(job, &(XtDeltaFile){ .location = location, .size = (gint64)xt_input_size(input) }, out,
                          error);
    if (g_str_has_suffix(location, ".parquet"))
        return xt_parquet_dump_rows(out, kind_of(location),
                                    &(XtParquetInput){ xt_input_size(input), xt_input_read_func, input }, show_embedded,
                                    error);
    if (!(content = xt_io_read(job, location, error)))
        return FALSE;
    return (g_str_has_suffix(location, ".bin") ? xt_roaring_dump_blobs : xt_json_stream_document)(
        out, kind_of(location), xt_view_of_bytes(content), error);
}

gboolean xt_delta_dump(XtJob *job, const char *location, XtJsonFunc func, gpointer data, GError **error)
{
    g_auto(XtJsonStream) out = { func, data };

    return dump_file(job, location, &out, error) || xt_json_stream_blame(&out, location, error);
}

/* ---- The files of a version ---- */

static gboolean list_file(XtJsonStream *out, const XtDeltaFile *file, const char *kind, GError **error)
{
    xt_json_member_int64(xt_json_stream_begin_file(out, file->location, kind, file->size), "version", file->version);
    return xt_json_stream_end(out, error);
}

static gboolean list_sidecars(XtJsonStream *out, const XtDeltaLog *log, const XtDeltaFile *checkpoint, GError **error)
{
    g_autoptr(GArray) sidecars = g_array_new(FALSE, FALSE, sizeof(XtDeltaFile));
    g_auto(XtArena) arena = { 0 };

    if (!xt_delta_head_sidecars(log, checkpoint, &arena, sidecars, error))
        return FALSE;
    for (guint i = 0; i < sidecars->len; i++) {
        if (!list_file(out, &g_array_index(sidecars, XtDeltaFile, i), "sidecar", error))
            return FALSE;
    }
    return TRUE;
}

gboolean xt_delta_manifests(XtSnapshot *snapshot, XtJsonFunc func, gpointer data, GError **error)
{
    XtDeltaLog *log = xt_delta_source_log(snapshot->source);
    g_auto(XtJsonStream) out = { func, data };
    XtDeltaSegment segment;

    if (!xt_delta_log_segment(log, xt_delta_token_version(snapshot->token), &segment, error))
        return FALSE;
    for (guint i = 0; i < segment.checkpoint.count; i++) {
        if (!list_file(&out, &segment.checkpoint.parts[i], "checkpoint", error))
            return FALSE;
    }
    if (segment.checkpoint.count == 1 && !list_sidecars(&out, log, segment.checkpoint.parts, error))
        return FALSE;
    for (gsize i = 0; i < segment.count; i++) {
        if (!list_file(&out, &segment.commits[i], "commit", error))
            return FALSE;
    }
    return TRUE;
}
