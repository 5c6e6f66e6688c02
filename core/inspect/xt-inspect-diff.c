/* The subject "diff". */
#include "xt-ledger.h"
#include "xt-request.h"
#include "xt-result.h"
#include "xt-selection.h"
#include "xt-wording.h"

static void write_table_change(XtJsonWriter *json, const char *change, const char *column, const char *before,
                               const char *after)
{
    if (g_strcmp0(before, after) == 0)
        return;
    xt_json_begin_object(json);
    xt_json_member_string(json, "change", change);
    xt_json_member_string(json, "column", column);
    xt_json_member_string(json, "before", before);
    xt_json_member_string(json, "after", after);
    xt_json_end_object(json);
    xt_json_end_line(json);
}

static char *describe_type(const XtField *field)
{
    g_autofree char *type = xt_type_describe(&field->type);

    return g_strconcat(type, field->required ? " not null" : NULL, NULL);
}

/* By id where both have one, so that a rename is told from a drop. */
static const XtField *find_counterpart(const XtField *field, const XtSchema *other, const XtField *other_parent)
{
    const XtField *by_id = field->id == XT_NO_ID ? NULL : xt_schema_find_id(other, field->id);
    const XtField *by_name = by_id ? NULL : xt_field_child(other_parent, xt_view_of(field->name));

    if (by_id)
        return by_id->parent == other_parent ? by_id : NULL;
    return by_name && (field->id == XT_NO_ID || by_name->id == XT_NO_ID) ? by_name : NULL;
}

static void write_field_changes(XtJsonWriter *json, const XtSchema *const schemas[2], const XtField *before,
                                const XtField *after)
{
    for (guint i = 0; i < before->child_count; i++) {
        const XtField *field = before->children[i];
        g_autofree char *type = describe_type(field);

        if (!find_counterpart(field, schemas[1], after))
            write_table_change(json, "column-dropped", field->path, type, NULL);
    }
    for (guint i = 0; i < after->child_count; i++) {
        const XtField *field = after->children[i], *earlier = find_counterpart(field, schemas[0], before);
        g_autofree char *type = describe_type(field), *earlier_type = earlier ? describe_type(earlier) : NULL;

        write_table_change(json, earlier ? "column-retyped" : "column-added", field->path, earlier_type, type);
        if (!earlier)
            continue;
        write_table_change(json, "column-renamed", field->path, earlier->name, field->name);
        write_table_change(json, "comment", field->path, earlier->comment, field->comment);
        write_field_changes(json, schemas, earlier, field);
    }
}

static char *describe_spec(const XtSpec *spec)
{
    g_auto(XtBuffer) text = { 0 };

    for (guint i = 0; i < spec->count; i++) {
        xt_buffer_put_text(&text, i > 0 ? ", " : "");
        xt_wording_put_partition_name(&text, &spec->fields[i]);
    }
    return spec->count > 0 ? xt_buffer_steal_text(&text) : NULL;
}

static gboolean send_table_changes(XtEnquiry *enquiry, const XtTable *before, const XtTable *after, GError **error)
{
    g_autofree char *earlier_spec = describe_spec(before->spec), *spec = describe_spec(after->spec);
    g_auto(XtBuffer) records = { 0 };
    XtJsonWriter json = xt_json_writer(&records);

    write_field_changes(&json, (const XtSchema *[]){ before->schema, after->schema }, before->schema->root,
                        after->schema->root);
    write_table_change(&json, "partitioning", NULL, earlier_spec, spec);
    write_table_change(&json, "comment", NULL, before->comment, after->comment);
    return xt_enquiry_send(enquiry, &records, error);
}

static const char *name_change(const XtLedgerEntry *before, const XtLedgerEntry *after)
{
    if (!before || !after)
        return after ? "file-added" : "file-removed";
    if (before->file.size != after->file.size)
        return "file-rewritten";
    return xt_digest_equal(before->mask, after->mask) ? NULL : "rows-deleted";
}

static gboolean send_file_change(const XtLedgerEntry *before, const XtLedgerEntry *after, gboolean is_repeat,
                                 gpointer data, GError **error)
{
    const XtFile *file = after ? &after->file : &before->file;
    const char *change = name_change(before, after);
    g_auto(XtBuffer) record = { 0 };
    XtJsonWriter json = xt_json_writer(&record);

    if (!change || !xt_selection_has(data, file))
        return TRUE;
    xt_json_begin_object(&json);
    xt_json_member_string(&json, "change", change);
    xt_json_member_view(&json, "path", file->path);
    xt_json_member_count(&json, "rowsBefore", before ? xt_ledger_live_rows(before) : 0);
    xt_json_member_count(&json, "rowsAfter", after ? xt_ledger_live_rows(after) : 0);
    xt_json_member_int64(&json, "bytes", file->size);
    xt_selection_write_partition(&json, file);
    xt_json_end_object(&json);
    xt_json_end_line(&json);
    return xt_enquiry_send(data, &record, error);
}

gboolean xt_inspect_diff(XtEnquiry *enquiry, GError **error)
{
    g_autoptr(XtSnapshot) before = NULL, after = NULL;
    g_autoptr(XtLedger) files_before = NULL, files_after = NULL;

    if (!xt_request_get(enquiry->request, "from"))
        return xt_fail(error, XT_ERROR_USAGE, "the version to start from (from) is missing");
    return xt_enquiry_open(enquiry, error) && (before = xt_enquiry_load(enquiry, "from", error)) &&
           (after = xt_enquiry_load(enquiry, "at", error)) &&
           xt_selection_check(enquiry, (const XtTable *[]){ after->table, before->table, NULL }, error) &&
           send_table_changes(enquiry, before->table, after->table, error) &&
           (files_before = xt_ledger_new(before, NULL, 0, NULL, error)) &&
           (files_after = xt_ledger_new(after, NULL, 0, NULL, error)) &&
           xt_ledgers_walk(files_before, files_after, send_file_change, enquiry, error);
}
