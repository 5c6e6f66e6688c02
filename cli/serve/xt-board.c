#include "xt-board.h"

#include "xt-conversion.h"
#include "xt-report.h"

#define MAX_ERROR_BYTES 2000

typedef struct {
    XtBoardRow row;
    char *key;
    guint64 listing; /* the last that had it */
    GList link;      /* among the requested, unless it is scheduled */
} Entry;

struct XtBoard {
    XtContext *context;
    guint most;

    GMutex mutex;
    GHashTable *entries;    /* by name */
    GHashTable *by_dataset; /* the scheduled ones, by the id of each of their datasets */
    GQueue requested;       /* the others, the latest last */
    guint64 listing;
    char *trouble;
};

static void target_free(gpointer data)
{
    XtBoardTarget *target = data;

    g_free(target->format);
    g_free(target->owner);
    g_free(target->place);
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
    board->by_dataset = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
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

/* It changes with any of the dataset's settings. */
static char *id_of(const XtDataset *dataset)
{
    g_autofree char *text = g_strconcat(dataset->fingerprint, dataset->label, NULL);

    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

/* Returns: whether it has left the file. A target goes with its dataset, or its lag would grow for ever. */
static gboolean settle(gpointer name, gpointer value, gpointer data)
{
    const XtBoard *board = data;
    Entry *entry = value;

    if (!entry->row.is_scheduled)
        return FALSE;
    for (guint i = entry->row.targets->len; i-- > 0;) {
        const XtBoardTarget *target = entry->row.targets->pdata[i];

        if (!target->owner || !g_hash_table_contains(board->by_dataset, target->owner))
            g_ptr_array_remove_index(entry->row.targets, i);
    }
    return entry->listing != board->listing;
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
    g_hash_table_remove_all(board->by_dataset);
    for (guint i = 0; i < datasets->len; i++) {
        Entry *entry = take_entry(board, names->pdata[i]);

        entry->listing = board->listing;
        entry->row.is_scheduled = TRUE;
        g_hash_table_insert(board->by_dataset, id_of(datasets->pdata[i]), entry);
    }
    g_hash_table_foreach_remove(board->entries, settle, board);
    g_mutex_unlock(&board->mutex);
}

char *xt_board_key_of(XtBoard *board, const XtDataset *dataset)
{
    g_autofree char *id = id_of(dataset);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&board->mutex);
    const Entry *entry = g_hash_table_lookup(board->by_dataset, id);

    return entry ? g_strdup(entry->key) : NULL;
}

/* One sync, as the board takes it. */
typedef struct {
    const XtResult *result;
    char *owner;       /* NULL for a request */
    GPtrArray *places; /* for each of the result's targets; one may be NULL */
} News;

static void news_clear(News *news)
{
    g_free(news->owner);
    g_ptr_array_unref(news->places);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(News, news_clear)

/* It follows links, so the board should not be locked. @dataset is NULL for a request. */
static News read_news(XtContext *context, const XtDataset *dataset, const XtResult *result)
{
    News news = { result, dataset ? id_of(dataset) : NULL, g_ptr_array_new_with_free_func(g_free) };

    for (guint i = 0; i < result->targets->len; i++) {
        const XtTargetResult *done = result->targets->pdata[i];

        g_ptr_array_add(news.places, done->root ? xt_table_key(context, done->root, NULL) : NULL);
    }
    return news;
}

/* A request for a scheduled table says something only about the targets that it shares with the schedule. */
static gboolean is_guest(const XtBoardRow *row, const News *news)
{
    return row->is_scheduled && !news->owner;
}

static XtBoardTarget *find_target(const XtBoardRow *row, const News *news, const char *format, const char *place)
{
    for (guint i = 0; i < row->targets->len; i++) {
        XtBoardTarget *target = row->targets->pdata[i];

        if (g_strcmp0(target->format, format) == 0 &&
            (is_guest(row, news) ? place && g_strcmp0(target->place, place) == 0
                                 : g_strcmp0(target->owner, news->owner) == 0))
            return target;
    }
    return NULL;
}

static void note_target(XtBoardRow *row, const News *news, guint index)
{
    const XtTargetResult *done = news->result->targets->pdata[index];
    const char *place = news->places->pdata[index];
    XtBoardTarget *target = find_target(row, news, done->format, place);
    gint64 start = row->synced_at - (gint64)(row->last_seconds * G_TIME_SPAN_SECOND);

    if (!target && is_guest(row, news))
        return;
    if (!target) {
        target = g_new(XtBoardTarget, 1);
        *target = (XtBoardTarget){ g_strdup(done->format), g_strdup(news->owner), .version = -1, .current_at = start };
        g_ptr_array_add(row->targets, target);
    }
    if (place)
        replace(&target->place, g_strdup(place));
    target->status = done->status;
    if (news->result->dry_run && done->status == XT_STATUS_SYNCED)
        return;
    target->commits += done->commits;
    if (done->version_after >= 0)
        target->version = done->version_after;
    if (done->status <= XT_STATUS_UP_TO_DATE) {
        target->was_current = TRUE;
        target->current_at = start;
    }
}

static void note_source(XtBoardRow *row, const News *news)
{
    const XtResult *result = news->result;

    if (result->source_format)
        replace(&row->source_format, g_strdup(result->source_format));
    if (result->source_version)
        replace(&row->source_version, g_strdup(result->source_version));
    /* A sync that could not tell the source's format has counted it among the targets. */
    g_ptr_array_remove(row->targets, find_target(row, news, result->source_format, NULL));
}

static void note(XtBoardRow *row, const News *news)
{
    const XtResult *result = news->result;
    g_autofree char *trouble = xt_conversion_trouble(result);

    row->syncs++;
    row->synced_at = g_get_monotonic_time();
    row->last_seconds = result->seconds;
    row->total_seconds += result->seconds;
    row->has_failed = *trouble || !xt_status_is_success(result->status);
    if (row->has_failed) {
        row->failures++;
        row->failed_at = row->synced_at;
        replace(&row->error, g_utf8_make_valid(trouble, (gssize)MIN(strlen(trouble), MAX_ERROR_BYTES)));
    }
    if (!is_guest(row, news))
        note_source(row, news);
    for (guint i = 0; i < result->targets->len; i++)
        note_target(row, news, i);
}

void xt_board_note_scheduled(XtBoard *board, const XtDataset *dataset, const XtResult *result)
{
    g_autofree char *key =
        !dataset->paths && result->base_path ? xt_table_key(board->context, result->base_path, NULL) : NULL;
    g_auto(News) news = read_news(board->context, dataset, result);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&board->mutex);
    Entry *entry = g_hash_table_lookup(board->by_dataset, news.owner); /* none if the file has changed meanwhile */

    if (entry && key)
        replace(&entry->key, g_steal_pointer(&key));
    if (entry)
        note(&entry->row, &news);
}

void xt_board_note_requested(XtBoard *board, const char *key, const XtResult *result)
{
    g_auto(News) news = read_news(board->context, NULL, result);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&board->mutex);
    Entry *entry;

    /* A client's mistake says nothing about a table. */
    if (result->absent || result->status == XT_STATUS_INVALID)
        return;
    entry = take_entry(board, key);
    note(&entry->row, &news);
    if (!entry->row.is_scheduled)
        g_queue_push_tail_link(&board->requested, &entry->link);
    if (board->requested.length > board->most)
        g_hash_table_remove(board->entries, ((Entry *)g_queue_pop_head_link(&board->requested)->data)->row.name);
}

void xt_board_free(XtBoard *board)
{
    g_hash_table_unref(board->by_dataset);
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
