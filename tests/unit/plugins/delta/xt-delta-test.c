#include "xt-delta-test.h"

#include "xt-bitmap.h"
#include "xt-delta-plugin.h"

#define LISTED_POSITIONS 5

typedef struct {
    const char *root;
    GMutex lock;
    GPtrArray *lines;
} Listing;

XtDeltaTest *xt_delta_test_new(void)
{
    XtDeltaTest *test = g_new0(XtDeltaTest, 1);

    test->context = xt_context_new(2);
    test->job = xt_job_new(test->context, NULL, NULL, NULL);
    test->root = xt_test_folder_new();
    test->format = (XtFormat){ .format = "DELTA", .source = xt_delta_source_ops, .target = xt_delta_target_ops };
    return test;
}

void xt_delta_test_free(XtDeltaTest *test)
{
    xt_test_folder_free(test->root);
    xt_job_free(test->job);
    xt_context_free(test->context);
    g_free(test);
}

char *xt_delta_test_json(const char *text)
{
    g_auto(XtBuffer) json = { 0 };

    for (; *text; text++) {
        if (*text == '`')
            xt_buffer_put_byte(&json, '\\');
        xt_buffer_put_byte(&json, *text == '`' || *text == '\'' ? '"' : (guint8)*text);
    }
    return xt_buffer_steal_text(&json);
}

void xt_delta_test_write(const XtDeltaTest *test, const char *name, const char *text)
{
    g_autofree char *path = g_strconcat("_delta_log/", name, NULL);
    g_autofree char *json = xt_delta_test_json(text);

    xt_test_write(test->root, path, xt_view_of(json));
}

void xt_delta_test_commit(const XtDeltaTest *test, int version, const char *text)
{
    g_autofree char *name = g_strdup_printf("%020d.json", version);

    xt_delta_test_write(test, name, text);
}

XtSource *xt_delta_test_open(const XtDeltaTest *test, GError **error)
{
    return xt_source_open(&test->format, &(XtSource){ .job = test->job, .location = test->root }, error);
}

static void put_mask(XtBuffer *line, const XtBitmap *mask)
{
    XtBitmapIter iter = xt_bitmap_iter(mask);
    guint64 position;

    if (xt_bitmap_cardinality(mask) > LISTED_POSITIONS) {
        xt_buffer_printf(line, "{%" G_GUINT64_FORMAT " rows}", xt_bitmap_cardinality(mask));
        return;
    }
    for (char before = '{'; xt_bitmap_next(&iter, &position); before = ',')
        xt_buffer_printf(line, "%c%" G_GUINT64_FORMAT, before, position);
    xt_buffer_put_byte(line, '}');
}

static char *describe(const char *root, const XtFile *file)
{
    g_auto(XtBuffer) line = { 0 };
    XtView path;

    xt_buffer_put_text(&line, file->flags & XT_FILE_REMOVED ? "-" : "");
    xt_buffer_put_view(&line, xt_location_below(file->path, xt_view_of(root), &path) ? path : file->path);
    for (guint i = 0; file->spec && i < file->spec->count; i++) {
        xt_buffer_put_byte(&line, '[');
        if (!file->partition[i].is_null)
            xt_value_format(&file->spec->fields[i].type, &file->partition[i].value, &line);
        xt_buffer_put_byte(&line, ']');
    }
    if (file->mask)
        put_mask(&line, file->mask);
    return xt_buffer_steal_text(&line);
}

static gboolean receive(XtBatch *taken, gpointer data, GError **error)
{
    g_autoptr(XtBatch) batch = taken;
    Listing *listing = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&listing->lock);

    for (guint i = 0; i < batch->count; i++)
        g_ptr_array_add(listing->lines, describe(listing->root, batch->files[i]));
    return TRUE;
}

static int compare_lines(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static char *join(GPtrArray *lines, const char *separator)
{
    g_autofree char **texts = g_new0(char *, lines->len + 1);

    for (guint i = 0; i < lines->len; i++)
        texts[i] = lines->pdata[i];
    return g_strjoinv(separator, texts);
}

char *xt_delta_test_list(const XtDeltaTest *test, gboolean changes, GError **error)
{
    g_autoptr(XtSource) source = xt_delta_test_open(test, error);
    g_autoptr(XtSnapshot) snapshot = source ? xt_snapshot_load(source, source->token, error) : NULL;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    Listing listing = { test->root, .lines = lines };

    if (!snapshot || !xt_snapshot_scan(snapshot, changes, XT_SCAN_STATS | XT_SCAN_MASKS, receive, &listing, error))
        return NULL;
    g_ptr_array_sort(lines, compare_lines);
    return join(lines, " ");
}

void xt_delta_test_assert_files(const XtDeltaTest *test, const char *want)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *got = xt_delta_test_list(test, FALSE, &error);

    assert_ok(got, error);
    assert_string_equal(got, want);
}

char *xt_delta_test_warnings(const XtDeltaTest *test)
{
    g_autoptr(GPtrArray) warnings = xt_job_warnings(test->job);

    return join(warnings, "\n");
}
