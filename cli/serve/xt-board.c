#include "xt-board.h"

#include "xt-conversion.h"
#include "xt-report.h"

#define MAX_ERROR_BYTES 2000

typedef struct {
    XtBoardRow row;
    char *key;
    guint64 listing;              /* the last that had it */
    guint settings, new_settings; /* a hash of its datasets' */
    GList link;                   /* among the requested, unless it is scheduled */
} Entry;

struct XtBoard {
    XtContext *context;
    guint most;

    GMutex mutex;
    GHashTable *entries;  /* by name */
    GHashTable *by_label; /* the scheduled ones */
    GQueue requested;     /* the others, the latest last */
    guint64 listing;
    char *trouble;
};

static void target_free(gpointer data)
{
    XtBoardTarget *target = data;

    g_free(target->format);
    g_free(target);
}

static void entry_free(gpointer data)
{
    Entry *entry = data;

    g_free(entry->row.name);
    g_free(entry->row.source_format);
    g_free(entry->row.source_version);
    g_free(entry->row.error);
    g_ptr_array_unref(entry->row.targets);
    g_free(entry->key);
    g_free(entry);
}

XtBoard *xt_board_new(XtContext *context, guint most)
{
    XtBoard *board = g_new(XtBoard, 1);

    *board = (XtBoard){ context, most };
    board->entries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free);
    board->by_label = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_mutex_init(&board->mutex);
    return board;
}

static void replace(char **slot, char *text)
{
    g_free(*slot);
    *slot = text;
}

/* Returns: the entry, made if need be, and not among the requested. */
static Entry *take_entry(XtBoard *board, const char *name)
{
    Entry *entry = g_hash_table_lookup(board->entries, name);

    if (entry && !entry->row.is_scheduled)
        g_queue_unlink(&board->requested, &entry->link);
    if (entry)
        return entry;
    entry = g_new0(Entry, 1);
    entry->row.name = g_strdup(name);
    entry->row.targets = g_ptr_array_new_with_free_func(target_free);
    entry->row.listed_at = g_get_monotonic_time();
    entry->key = g_strdup(name);
    entry->link.data = entry;
    g_hash_table_insert(board->entries, entry->row.name, entry);
    return entry;
}

/* Returns: whether it has left the file. New settings may have dropped a target, whose lag would then grow for ever. */
static gboolean settle(gpointer name, gpointer value, gpointer data)
{
    Entry *entry = value;

    if (entry->settings != entry->new_settings)
        g_ptr_array_set_size(entry->row.targets, 0);
    entry->settings = entry->new_settings;
    return entry->row.is_scheduled && entry->listing != ((const XtBoard *)data)->listing;
}

void xt_board_schedule(XtBoard *board, const GPtrArray *datasets, const char *trouble)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < datasets->len; i++) {
        const XtDataset *dataset = datasets->pdata[i];
        char *key = dataset->paths ? xt_table_key(board->context, dataset->paths[0], NULL) : NULL;

        g_ptr_array_add(names, key ? key : g_strdup(dataset->label));
    }
    g_mutex_lock(&board->mutex);
    board->listing++;
    replace(&board->trouble, g_strdup(trouble));
    g_hash_table_remove_all(board->by_label);
    for (guint i = 0; i < datasets->len; i++) {
        const XtDataset *dataset = datasets->pdata[i];
        Entry *entry = take_entry(board, names->pdata[i]);

        entry->new_settings =
            (entry->listing == board->listing ? entry->new_settings : 0) + g_str_hash(dataset->fingerprint);
        entry->listing = board->listing;
        entry->row.is_scheduled = TRUE;
        g_hash_table_insert(board->by_label, g_strdup(dataset->label), entry);
    }
    g_hash_table_foreach_remove(board->entries, settle, board);
    g_mutex_unlock(&board->mutex);
}

char *xt_board_key_of(XtBoard *board, const XtDataset *dataset)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&board->mutex);
    const Entry *entry = g_hash_table_lookup(board->by_label, dataset->label);

    return entry ? g_strdup(entry->key) : NULL;
}

static XtBoardTarget *find_target(const XtBoardRow *row, const char *format)
{
    for (guint i = 0; i < row->targets->len; i++)
        if (g_strcmp0(((XtBoardTarget *)row->targets->pdata[i])->format, format) == 0)
            return row->targets->pdata[i];
    return NULL;
}

static void note_target(XtBoardRow *row, const XtTargetResult *done, gboolean dry_run, gboolean may_add)
{
    XtBoardTarget *target = find_target(row, done->format);
    gint64 start = row->synced_at - (gint64)(row->last_seconds * G_TIME_SPAN_SECOND);

    if (!target && !may_add)
        return;
    if (!target) {
        target = g_new(XtBoardTarget, 1);
        *target = (XtBoardTarget){ .format = g_strdup(done->format), .version = -1, .current_at = start };
        g_ptr_array_add(row->targets, target);
    }
    target->status = done->status;
    if (dry_run && done->status == XT_STATUS_SYNCED)
        return;
    target->commits += done->commits;
    if (done->version_after >= 0)
        target->version = done->version_after;
    if (done->status <= XT_STATUS_UP_TO_DATE) {
        target->was_current = TRUE;
        target->current_at = start;
    }
}

static void note(XtBoardRow *row, const XtResult *result, gboolean may_add_targets)
{
    g_autofree char *trouble = xt_conversion_trouble(result);

    row->syncs++;
    row->synced_at = g_get_monotonic_time();
    row->last_seconds = result->seconds;
    row->total_seconds += result->seconds;
    row->has_failed = *trouble || !xt_status_is_success(result->status);
    if (row->has_failed) {
        row->failures++;
        row->failed_at = row->synced_at;
        replace(&row->error, g_strndup(trouble, MIN(strlen(trouble), MAX_ERROR_BYTES)));
    }
    if (result->source_format)
        replace(&row->source_format, g_strdup(result->source_format));
    if (result->source_version)
        replace(&row->source_version, g_strdup(result->source_version));
    /* A sync that could not tell the source's format has counted it among the targets. */
    g_ptr_array_remove(row->targets, find_target(row, result->source_format));
    for (guint i = 0; i < result->targets->len; i++)
        note_target(row, result->targets->pdata[i], result->dry_run, may_add_targets);
}

void xt_board_note_scheduled(XtBoard *board, const XtDataset *dataset, const XtResult *result)
{
    g_autofree char *key =
        !dataset->paths && result->base_path ? xt_table_key(board->context, result->base_path, NULL) : NULL;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&board->mutex);
    Entry *entry = g_hash_table_lookup(board->by_label, dataset->label);

    if (entry && key)
        replace(&entry->key, g_steal_pointer(&key));
    if (entry)
        note(&entry->row, result, TRUE);
}

void xt_board_note_requested(XtBoard *board, const char *key, const XtResult *result)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&board->mutex);
    Entry *entry;

    /* A client's mistake says nothing about a table. */
    if (result->absent || result->status == XT_STATUS_INVALID)
        return;
    entry = take_entry(board, key);
    note(&entry->row, result, !entry->row.is_scheduled);
    if (!entry->row.is_scheduled)
        g_queue_push_tail_link(&board->requested, &entry->link);
    if (board->requested.length > board->most)
        g_hash_table_remove(board->entries, ((Entry *)g_queue_pop_head_link(&board->requested)->data)->row.name);
}

void xt_board_free(XtBoard *board)
{
    g_hash_table_unref(board->by_label);
    g_hash_table_unref(board->entries);
    g_mutex_clear(&board->mutex);
    g_free(board->trouble);
    g_free(board);
}

gboolean xt_board_row_is_failing(const XtBoardRow *row)
{
    gboolean is_failing = row->has_failed;

    for (guint i = 0; i < row->targets->len; i++)
        is_failing |= ((const XtBoardTarget *)row->targets->pdata[i])->status > XT_STATUS_UP_TO_DATE;
    return is_failing;
}

GTimeSpan xt_board_row_lag(const XtBoardRow *row, gint64 now)
{
    gint64 oldest = row->targets->len ? now : row->listed_at;

    for (guint i = 0; i < row->targets->len; i++)
        oldest = MIN(oldest, ((const XtBoardTarget *)row->targets->pdata[i])->current_at);
    return now - oldest;
}

static int by_name(gconstpointer a, gconstpointer b)
{
    return strcmp((*(XtBoardRow *const *)a)->name, (*(XtBoardRow *const *)b)->name);
}

XtBoardLook xt_board_look(XtBoard *board)
{
    GPtrArray *rows = g_ptr_array_new();
    GHashTableIter each;

    g_mutex_lock(&board->mutex);
    g_hash_table_iter_init(&each, board->entries);
    for (gpointer entry; g_hash_table_iter_next(&each, NULL, &entry);)
        g_ptr_array_add(rows, &((Entry *)entry)->row);
    g_ptr_array_sort(rows, by_name);
    return (XtBoardLook){ board, rows, board->trouble, g_get_monotonic_time() };
}

void xt_board_look_clear(XtBoardLook *look)
{
    g_ptr_array_unref(look->rows);
    g_mutex_unlock(&look->board->mutex);
}
