/* Records gather in memory. When that is full they are sorted and written to the end of one temporary file, as a run.
 * Meanwhile other threads fill a second pile. A reader merges the runs with what is still in memory. */
#include "xt-spool.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "xt-buffer.h"
#include "xt-cursor.h"

#define DEFAULT_MEMORY ((gsize)24 << 20)
#define READ_BYTES ((gsize)64 << 10) /* for each run */
#define WRITE_BYTES ((gsize)512 << 10)
#define HEADER_BYTES 8 /* the lengths of key and value */

typedef struct {
    guint64 start, end;
} Run;

typedef struct {
    XtBuffer records;
    GArray *offsets; /* of gsize: where each record starts */
    gboolean sorted;
} Pile;

struct XtSpool {
    gsize pile_bytes;

    GMutex lock; /* of the next two */
    Pile open;
    guint64 count;

    GMutex file_lock; /* of the rest. It is taken under the other, so runs keep the order of their adding */
    Pile full;
    int fd;
    guint64 spilled;
    GArray *runs;
    int failure; /* an errno */
};

static XtView key_at(const guint8 *record)
{
    return xt_view(record + HEADER_BYTES, xt_load_le(record, 4));
}

static XtView value_at(const guint8 *record)
{
    return xt_view(record + HEADER_BYTES + xt_load_le(record, 4), xt_load_le(record + 4, 4));
}

static gsize size_at(const guint8 *record)
{
    return HEADER_BYTES + xt_load_le(record, 4) + xt_load_le(record + 4, 4);
}

XtSpool *xt_spool_new(gsize memory)
{
    XtSpool *spool = g_new0(XtSpool, 1);

    g_mutex_init(&spool->lock);
    g_mutex_init(&spool->file_lock);
    spool->pile_bytes = (memory ? memory : DEFAULT_MEMORY) / 2;
    spool->open.offsets = g_array_new(FALSE, FALSE, sizeof(gsize));
    spool->full.offsets = g_array_new(FALSE, FALSE, sizeof(gsize));
    spool->runs = g_array_new(FALSE, FALSE, sizeof(Run));
    spool->fd = -1;
    return spool;
}

void xt_spool_free(XtSpool *spool)
{
    if (!spool)
        return;
    if (spool->fd >= 0)
        close(spool->fd);
    xt_buffer_clear(&spool->open.records);
    xt_buffer_clear(&spool->full.records);
    g_array_unref(spool->open.offsets);
    g_array_unref(spool->full.offsets);
    g_array_unref(spool->runs);
    g_mutex_clear(&spool->lock);
    g_mutex_clear(&spool->file_lock);
    g_free(spool);
}

static int compare_offsets(gconstpointer a, gconstpointer b, gpointer records)
{
    return xt_view_compare(key_at((guint8 *)records + *(const gsize *)a),
                           key_at((guint8 *)records + *(const gsize *)b));
}

static void sort_records(Pile *pile)
{
    if (!pile->sorted)
        g_array_sort_with_data(pile->offsets, compare_offsets, pile->records.data); /* which is stable */
    pile->sorted = TRUE;
}

static const guint8 *record_at(const Pile *pile, gsize index)
{
    return pile->records.data + g_array_index(pile->offsets, gsize, index);
}

static gboolean fail_spill(GError **error, int cause)
{
    return xt_fail(error, XT_ERROR_IO, "cannot use a temporary file in %s: %s; make room there, or set TMPDIR",
                   g_get_tmp_dir(), g_strerror(cause));
}

static void write_out(XtSpool *spool, XtBuffer *out)
{
    for (gsize done = 0; done < out->len && !spool->failure;) {
        gssize put = pwrite(spool->fd, out->data + done, out->len - done, (off_t)(spool->spilled + done));

        if (put < 0 && errno != EINTR)
            spool->failure = errno;
        done += (gsize)MAX(put, 0);
    }
    spool->spilled += out->len;
    out->len = 0;
}

static void open_file(XtSpool *spool)
{
    g_autofree char *name = g_build_filename(g_get_tmp_dir(), "xtkit-XXXXXX", NULL);

    if ((spool->fd = g_mkstemp_full(name, O_RDWR | O_CLOEXEC, 0600)) < 0)
        spool->failure = errno;
    else
        g_unlink(name);
}

static gboolean spill(XtSpool *spool, GError **error)
{
    Pile *pile = &spool->full;
    g_auto(XtBuffer) out = { 0 };
    Run run = { .start = spool->spilled };

    if (spool->fd < 0)
        open_file(spool);
    sort_records(pile);
    for (guint i = 0; i < pile->offsets->len; i++) {
        xt_buffer_put(&out, record_at(pile, i), size_at(record_at(pile, i)));
        if (out.len >= WRITE_BYTES)
            write_out(spool, &out);
    }
    write_out(spool, &out);
    run.end = spool->spilled;
    g_array_append_val(spool->runs, run);
    g_array_set_size(pile->offsets, 0);
    pile->records.len = 0;
    return !spool->failure || fail_spill(error, spool->failure);
}

gboolean xt_spool_add(XtSpool *spool, XtView key, XtView value, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&spool->lock);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) file_locker = NULL;
    Pile *pile = &spool->open, emptied;

    if (key.len > G_MAXINT32 || value.len > G_MAXINT32)
        return xt_fail(error, XT_ERROR_CORRUPT, "a record of %zu bytes is too large to sort", key.len + value.len);
    g_array_append_val(pile->offsets, pile->records.len);
    xt_buffer_put_le(&pile->records, key.len, 4);
    xt_buffer_put_le(&pile->records, value.len, 4);
    xt_buffer_put_view(&pile->records, key);
    xt_buffer_put_view(&pile->records, value);
    pile->sorted = FALSE;
    spool->count++;
    if (pile->records.len + (gsize)pile->offsets->len * 2 * sizeof(gsize) < spool->pile_bytes)
        return TRUE;
    file_locker = g_mutex_locker_new(&spool->file_lock);
    emptied = spool->full;
    spool->full = spool->open;
    spool->open = emptied;
    g_clear_pointer(&locker, g_mutex_locker_free);
    return spill(spool, error);
}

guint64 xt_spool_count(const XtSpool *spool)
{
    return spool->count;
}

/* One run being read. The records in memory are the last. */
typedef struct {
    guint rank;
    Run left;
    XtBuffer window;
    gsize position; /* in the window, or among the offsets */
    const guint8 *record;
} Stream;

struct XtSpoolReader {
    XtSpool *spool;
    Stream *streams;
    Stream **heap; /* those that have a record, the smallest first */
    guint heap_size;
    gboolean started;
    int failure; /* an errno */
};

static gboolean fill_window(XtSpoolReader *reader, Stream *stream, gsize needed)
{
    XtBuffer *window = &stream->window;

    if (window->len - stream->position >= needed)
        return TRUE;
    if (stream->position > 0)
        memmove(window->data, window->data + stream->position, window->len - stream->position);
    window->len -= stream->position;
    stream->position = 0;
    while (window->len < needed) {
        gsize len = MIN(MAX(needed, READ_BYTES) - window->len, stream->left.end - stream->left.start);
        gssize got;

        if (len == 0)
            return FALSE;
        got = pread(reader->spool->fd, xt_buffer_reserve(window, len), len, (off_t)stream->left.start);
        if (got == 0 || (got < 0 && errno != EINTR)) {
            reader->failure = got ? errno : EIO;
            return FALSE;
        }
        window->len += (gsize)MAX(got, 0);
        stream->left.start += (gsize)MAX(got, 0);
    }
    return TRUE;
}

static gboolean advance(XtSpoolReader *reader, Stream *stream)
{
    const XtSpool *spool = reader->spool;

    if (stream->rank == spool->runs->len) {
        if (stream->position == spool->open.offsets->len)
            return FALSE;
        stream->record = record_at(&spool->open, stream->position++);
        return TRUE;
    }
    if (!fill_window(reader, stream, HEADER_BYTES) ||
        !fill_window(reader, stream, size_at(stream->window.data + stream->position)))
        return FALSE;
    stream->record = stream->window.data + stream->position;
    stream->position += size_at(stream->record);
    return TRUE;
}

static gboolean precedes(const Stream *a, const Stream *b)
{
    int order = xt_view_compare(key_at(a->record), key_at(b->record));

    return order ? order < 0 : a->rank < b->rank;
}

static void sift_down(XtSpoolReader *reader, guint parent)
{
    Stream **heap = reader->heap;

    for (guint child; (child = 2 * parent + 1) < reader->heap_size; parent = child) {
        Stream *moved = heap[parent];

        child += child + 1 < reader->heap_size && precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], moved))
            return;
        heap[parent] = heap[child];
        heap[child] = moved;
    }
}

XtSpoolReader *xt_spool_read(XtSpool *spool)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&spool->lock);
    XtSpoolReader *reader = g_new0(XtSpoolReader, 1);

    sort_records(&spool->open);
    xt_buffer_clear(&spool->full.records);
    reader->spool = spool;
    reader->failure = spool->failure;
    reader->streams = g_new0(Stream, spool->runs->len + 1);
    reader->heap = g_new(Stream *, spool->runs->len + 1);
    for (guint i = 0; i <= spool->runs->len; i++) {
        Stream *stream = &reader->streams[i];

        stream->rank = i;
        if (i < spool->runs->len)
            stream->left = g_array_index(spool->runs, Run, i);
        if (advance(reader, stream))
            reader->heap[reader->heap_size++] = stream;
    }
    for (guint i = reader->heap_size / 2; i-- > 0;)
        sift_down(reader, i);
    return reader;
}

gboolean xt_spool_reader_next(XtSpoolReader *reader, XtView *key, XtView *value)
{
    if (reader->started && reader->heap_size > 0) {
        if (!advance(reader, reader->heap[0]))
            reader->heap[0] = reader->heap[--reader->heap_size];
        sift_down(reader, 0);
    }
    reader->started = TRUE;
    if (reader->heap_size == 0 || reader->failure)
        return FALSE;
    *key = key_at(reader->heap[0]->record);
    *value = value_at(reader->heap[0]->record);
    return TRUE;
}

gboolean xt_spool_reader_check(XtSpoolReader *reader, GError **error)
{
    return !reader->failure || fail_spill(error, reader->failure);
}

void xt_spool_reader_free(XtSpoolReader *reader)
{
    if (!reader)
        return;
    for (guint i = 0; i <= reader->spool->runs->len; i++)
        xt_buffer_clear(&reader->streams[i].window);
    g_free(reader->streams);
    g_free(reader->heap);
    g_free(reader);
}
