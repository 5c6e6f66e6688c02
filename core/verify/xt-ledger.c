#include "xt-ledger.h"

#include "xt-bitmap.h"
#include "xt-count.h"
#include "xt-job-private.h"
#include "xt-step.h"

/* A record's key is the file's place, and its value is this, the start of the path that the key leaves out, and the
 * partition. The spool does not outlive the process, so pointers are good. */
typedef struct {
    gint64 size, rows;
    guint64 deleted;
    XtDigest mask;
    const XtSpec *spec;
    const XtLayout *layout;
    gsize prefix_len;
} Record;

typedef struct {
    XtLedger *ledger;
    const XtTarget *target;
    gboolean deep;
    GMutex lock; /* of the totals */
} Intake;

typedef struct {
    const Intake *intake;
    XtBatch *batch;
    GArray *positions; /* of the files whose footers are needed */
    const XtLayout **layouts;
} Footers;

void xt_totals_add(XtTotals *totals, const XtTotals *more)
{
    xt_count_add(&totals->files, more->files);
    xt_count_add(&totals->bytes, more->bytes);
    xt_count_add(&totals->rows, more->rows);
    xt_count_add(&totals->deleted_rows, more->deleted_rows);
}

void xt_totals_add_file(XtTotals *totals, const XtFile *file)
{
    gint64 deleted = file->mask ? (gint64)xt_bitmap_cardinality(file->mask) : 0;

    xt_totals_add(totals, &(XtTotals){ 1, file->size, file->rows < 0 ? -1 : MAX(file->rows - deleted, 0), deleted });
}

static gboolean read_footer(gsize index, gpointer data, GError **error)
{
    const Footers *footers = data;
    guint position = g_array_index(footers->positions, guint, index);
    XtAudit *audit = footers->intake->ledger->audit;
    XtFile *file = footers->batch->files[position];

    return footers->intake->deep ? xt_audit_file(audit, file, &footers->layouts[position], error)
                                 : xt_audit_count_rows(audit, file, error);
}

static void put_record(XtBuffer *out, const XtFile *file, XtView key, const XtLayout *layout)
{
    const Record record = {
        .size = file->size,
        .rows = file->rows,
        .deleted = file->mask ? xt_bitmap_cardinality(file->mask) : 0,
        .mask = file->mask ? xt_bitmap_digest(file->mask) : (XtDigest){ 0 },
        .spec = file->spec,
        .layout = layout,
        .prefix_len = file->path.len - key.len,
    };

    xt_buffer_put(out, &record, sizeof record);
    xt_buffer_put(out, file->path.text, record.prefix_len);
    for (guint i = 0; i < file->spec->count; i++) {
        const XtNullable *value = &file->partition[i];

        xt_buffer_put(out, value, sizeof *value);
        if (!value->is_null && xt_type_holds(&file->spec->fields[i].type) == XT_HOLDS_BYTES)
            xt_buffer_put_view(out, value->value.bytes);
    }
}

static gboolean enter_batch(XtBatch *taken, gpointer data, GError **error)
{
    g_autoptr(XtBatch) batch = taken;
    Intake *intake = data;
    XtLedger *ledger = intake->ledger;
    g_autoptr(GArray) positions = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autofree const XtLayout **layouts = g_new0(const XtLayout *, batch->count);
    Footers footers = { intake, batch, positions, layouts };
    g_auto(XtBuffer) record = { 0 };
    XtTotals totals = { 0 };

    for (guint i = 0; i < batch->count; i++)
        if (intake->deep || batch->files[i]->rows < 0)
            g_array_append_val(positions, i);
    if (!xt_tasks_for_each(ledger->snapshot->source->job, XT_WORK_IO, positions->len, read_footer, &footers, error))
        return FALSE;
    for (guint i = 0; i < batch->count; i++) {
        XtView key = xt_step_path_key(intake->target, batch->files[i]);

        record.len = 0;
        put_record(&record, batch->files[i], key, layouts[i]);
        if (!xt_spool_add(ledger->spool, key, xt_buffer_view(&record), error))
            return FALSE;
        xt_totals_add_file(&totals, batch->files[i]);
    }
    g_mutex_lock(&intake->lock);
    xt_totals_add(&ledger->totals, &totals);
    g_mutex_unlock(&intake->lock);
    return TRUE;
}

static gboolean note_repeat(const XtLedgerEntry *entry, const XtLedgerEntry *none, gboolean is_repeat, gpointer data,
                            GError **error)
{
    if (is_repeat)
        xt_findings_add(data, XT_FAULT_DOUBLED_FILE, entry->file.path.text, NULL,
                        "it is listed twice, so its rows are doubled");
    return TRUE;
}

XtLedger *xt_ledger_new(XtSnapshot *snapshot, const XtTarget *target, XtLedgerFlags flags, XtFindings *findings,
                        GError **error)
{
    XtJob *job = snapshot->source->job;
    g_autoptr(XtLedger) ledger = g_new0(XtLedger, 1);
    Intake intake = { ledger, target, (flags & XT_LEDGER_DEEP) != 0 };
    gboolean done;

    *ledger = (XtLedger){ snapshot, xt_audit_new(job, snapshot->table, findings), xt_spool_new(0) };
    g_mutex_init(&intake.lock);
    xt_job_begin_stage(job, target ? "reading a target" : "reading the source");
    done = xt_snapshot_scan(snapshot, FALSE,
                            XT_SCAN_STATS | XT_SCAN_MASKS | (flags & XT_LEDGER_AS_READ ? XT_SCAN_NATIVE : 0),
                            enter_batch, &intake, error);
    g_mutex_clear(&intake.lock);
    if (!done || (findings && !xt_ledgers_walk(ledger, NULL, note_repeat, findings, error)))
        return NULL;
    return g_steal_pointer(&ledger);
}

void xt_ledger_free(XtLedger *ledger)
{
    if (!ledger)
        return;
    xt_spool_free(ledger->spool);
    xt_audit_free(ledger->audit);
    g_free(ledger);
}

typedef struct {
    XtSpoolReader *reader;
    XtLedgerEntry entry;
    XtView key; /* the end of the entry's path */
    gboolean has_entry, is_repeat;
    XtBuffer path;
    GArray *partition;
} Cursor;

static void cursor_clear(Cursor *cursor)
{
    g_clear_pointer(&cursor->reader, xt_spool_reader_free);
    g_clear_pointer(&cursor->partition, g_array_unref);
    xt_buffer_clear(&cursor->path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cursor, cursor_clear)

static void read_partition(Cursor *cursor, const XtSpec *spec, const guint8 *at)
{
    g_array_set_size(cursor->partition, spec->count);
    for (guint i = 0; i < spec->count; i++) {
        XtNullable *value = &g_array_index(cursor->partition, XtNullable, i);

        memcpy(value, at, sizeof *value);
        at += sizeof *value;
        if (!value->is_null && xt_type_holds(&spec->fields[i].type) == XT_HOLDS_BYTES) {
            value->value.bytes.data = at;
            at += value->value.bytes.len;
        }
    }
}

static void advance(Cursor *cursor)
{
    gboolean had_entry = cursor->has_entry;
    XtView key, value;
    Record record;

    if (!(cursor->has_entry = xt_spool_reader_next(cursor->reader, &key, &value)))
        return;
    cursor->is_repeat = had_entry && xt_view_equal(key, cursor->key);
    memcpy(&record, value.data, sizeof record);
    cursor->path.len = 0;
    xt_buffer_put(&cursor->path, value.data + sizeof record, record.prefix_len);
    xt_buffer_put_view(&cursor->path, key);
    read_partition(cursor, record.spec, value.data + sizeof record + record.prefix_len);
    cursor->entry = (XtLedgerEntry){
        .file = { .path = xt_view(xt_buffer_text(&cursor->path), record.prefix_len + key.len),
                  .size = record.size,
                  .rows = record.rows,
                  .spec = record.spec,
                  .partition = (const XtNullable *)(gpointer)cursor->partition->data },
        .deleted = record.deleted,
        .mask = record.mask,
        .layout = record.layout,
    };
    cursor->key = xt_view_slice(cursor->entry.file.path, record.prefix_len, key.len);
}

static void start(Cursor *cursor, const XtLedger *ledger)
{
    if (!ledger)
        return;
    cursor->reader = xt_spool_read(ledger->spool);
    cursor->partition = g_array_new(FALSE, FALSE, sizeof(XtNullable));
    advance(cursor);
}

static int next_side(const Cursor *left, const Cursor *right)
{
    if (!right->has_entry || (left->has_entry && left->is_repeat))
        return -1;
    return !left->has_entry || right->is_repeat ? 1 : xt_view_compare(left->key, right->key);
}

gboolean xt_ledgers_walk(const XtLedger *left, const XtLedger *right, XtLedgerFunc func, gpointer data, GError **error)
{
    g_auto(Cursor) a = { 0 }, b = { 0 };

    start(&a, left);
    start(&b, right);
    while (a.has_entry || b.has_entry) {
        int order = next_side(&a, &b);

        if (!xt_job_check(left->snapshot->source->job, error) ||
            !func(order <= 0 ? &a.entry : NULL, order >= 0 ? &b.entry : NULL, order <= 0 ? a.is_repeat : b.is_repeat,
                  data, error))
            return FALSE;
        if (order <= 0)
            advance(&a);
        if (order >= 0)
            advance(&b);
    }
    return xt_spool_reader_check(a.reader, error) && (!right || xt_spool_reader_check(b.reader, error));
}
