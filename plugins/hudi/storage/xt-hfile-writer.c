#include "xt-hfile-writer.h"
#include "xt-arena.h"
#include "xt-compress.h"
#include "xt-cursor.h"
#include "xt-hfile-format.h"
#include "xt-limits.h"
#include "xt-spool.h"

#define BLOCK_SIZE ((gsize)64 << 10)
#define BYTES_PER_CHECKSUM 16384
#define COMPARATOR "org.apache.hudi.io.storage.HoodieHBaseKVComparator"
#define ENTRY_HEADER_SIZE 8 /* the lengths of key and value */
/* What follows the row in a key: no column family, the latest timestamp, and the type "put". */
#define KEY_TAIL "\x00\x7f\xff\xff\xff\xff\xff\xff\xff\x04"
#define KEY_OVERHEAD (2 + sizeof KEY_TAIL - 1)

typedef struct {
    XtHFileWriter *writer;
    XtHFileBlock stored; /* has a file only if it is kept from there */
    XtBuffer payload;    /* until it is compressed */
} Block;

struct XtHFileWriter {
    const char *schema;
    XtTasks *tasks;
    XtSpool *spool; /* compressed blocks by their first key */

    GMutex lock;       /* of the rest, while runs are flushed */
    GPtrArray *blocks; /* of Block */
    XtArena arena;
    XtBuffer last_key;
    guint64 entries, key_bytes, plain_bytes; /* without the kept blocks */
    guint64 trailer[XT_HFILE_FIELD_END];
    XtBuffer tail; /* what lies between the data blocks and the trailer */
};

XtHFileWriter *xt_hfile_writer_new(XtJob *job, const char *schema)
{
    XtHFileWriter *writer = g_new0(XtHFileWriter, 1);

    writer->schema = schema;
    writer->tasks = xt_tasks_new(job, XT_WORK_CPU);
    writer->spool = xt_spool_new(0);
    writer->blocks = g_ptr_array_new();
    g_mutex_init(&writer->lock);
    return writer;
}

void xt_hfile_writer_free(XtHFileWriter *writer)
{
    if (!writer)
        return;
    xt_tasks_free(writer->tasks);
    xt_spool_free(writer->spool);
    g_ptr_array_unref(writer->blocks);
    xt_arena_clear(&writer->arena);
    xt_buffer_clear(&writer->last_key);
    xt_buffer_clear(&writer->tail);
    g_mutex_clear(&writer->lock);
    g_free(writer);
}

static void store_size(XtBuffer *buffer, gsize at, gsize size)
{
    guint32 bytes = GUINT32_TO_BE((guint32)size);

    memcpy(buffer->data + at, &bytes, sizeof bytes);
}

/* The checksums are left zero, which their type 0 allows: gzip has one of its own. */
static void put_block(XtBuffer *out, const char *magic, XtView payload)
{
    gsize start = out->len, checked;

    xt_buffer_put_text(out, magic);
    xt_buffer_put_be(out, 0, 4);
    xt_buffer_put_be(out, payload.len, 4);
    xt_buffer_put_be(out, G_MAXUINT64, 8); /* the block before it is not known */
    xt_buffer_put_byte(out, 0);
    xt_buffer_put_be(out, BYTES_PER_CHECKSUM, 4);
    xt_buffer_put_be(out, 0, 4);
    xt_compress(XT_CODEC_GZIP, payload, out);
    checked = out->len - start;
    for (gsize covered = 0; covered < checked; covered += BYTES_PER_CHECKSUM)
        xt_buffer_put_be(out, 0, 4);
    store_size(out, start + XT_HFILE_AT_STORED_SIZE, out->len - start - XT_HFILE_HEADER_SIZE);
    store_size(out, start + XT_HFILE_AT_CHECKED_SIZE, checked);
}

static void put_key(XtBuffer *out, XtView row)
{
    xt_buffer_put_be(out, row.len, 2);
    xt_buffer_put_view(out, row);
    xt_buffer_put(out, KEY_TAIL, sizeof KEY_TAIL - 1);
}

static XtView row_at(const XtBuffer *payload, gsize entry)
{
    const guint8 *key = payload->data + entry + ENTRY_HEADER_SIZE;

    return xt_view(key + 2, xt_load_be(key, 2));
}

XtBuffer *xt_hfile_run_begin(XtHFileRun *run, XtView key)
{
    run->last_entry = run->payload.len;
    xt_buffer_put_be(&run->payload, key.len + KEY_OVERHEAD, 4);
    xt_buffer_put_be(&run->payload, 0, 4);
    put_key(&run->payload, key);
    run->entries++;
    run->key_bytes += key.len + KEY_OVERHEAD;
    return &run->payload;
}

gboolean xt_hfile_run_end(XtHFileRun *run, GError **error)
{
    XtView row = row_at(&run->payload, run->last_entry);

    store_size(&run->payload, run->last_entry + 4,
               run->payload.len - run->last_entry - ENTRY_HEADER_SIZE - KEY_OVERHEAD - row.len);
    xt_buffer_put_byte(&run->payload, 0); /* the sequence number */
    if (run->payload.len < (run->block_size ? run->block_size : BLOCK_SIZE))
        return TRUE;
    if (run->payload.len > XT_MAX_BLOCK_BYTES)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "the folder \"%.*s\" holds too many files for Hudi, which lists them in one record of at most "
                       "%zu MB; partition or compact the source",
                       XT_VIEW_ARGS(row), XT_MAX_BLOCK_BYTES >> 20);
    return xt_hfile_run_flush(run, error);
}

static void drop_payload(gpointer data)
{
    xt_buffer_clear(&((Block *)data)->payload);
}

static gboolean spool_block(Block *block, XtView payload, GError **error)
{
    g_auto(XtBuffer) stored = { 0 };

    put_block(&stored, XT_HFILE_MAGIC_DATA, payload);
    drop_payload(block);
    block->stored.size = stored.len;
    return xt_spool_add(block->writer->spool, block->stored.first_key, xt_buffer_view(&stored), error);
}

static gboolean compress_block(gpointer block, GError **error)
{
    return spool_block(block, xt_buffer_view(&((Block *)block)->payload), error);
}

static Block *add_block(XtHFileWriter *writer, XtHFileBlock stored)
{
    Block *block = xt_arena_new0(&writer->arena, Block, 1);

    *block = (Block){ writer, stored };
    g_ptr_array_add(writer->blocks, block);
    return block;
}

static Block *add_open_block(const XtHFileRun *run)
{
    XtHFileWriter *writer = run->writer;
    XtView last_key = row_at(&run->payload, run->last_entry);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writer->lock);

    if (xt_view_compare(last_key, xt_buffer_view(&writer->last_key)) > 0) {
        writer->last_key.len = 0;
        xt_buffer_put_view(&writer->last_key, last_key);
    }
    writer->entries += run->entries;
    writer->key_bytes += run->key_bytes;
    writer->plain_bytes += run->payload.len;
    return add_block(writer, (XtHFileBlock){ .first_key = xt_arena_copy(&writer->arena, row_at(&run->payload, 0)) });
}

gboolean xt_hfile_run_flush(XtHFileRun *run, GError **error)
{
    XtView payload = xt_buffer_view(&run->payload);
    XtTasks *tasks = run->writer->tasks;
    Block *block;

    if (payload.len == 0)
        return TRUE;
    block = add_open_block(run);
    run->entries = run->key_bytes = 0;
    if (run->is_parallel) {
        run->payload.len = 0;
        return spool_block(block, payload, error);
    }
    block->payload = run->payload;
    run->payload = (XtBuffer){ 0 };
    return xt_tasks_add(tasks, compress_block, block, drop_payload) || xt_tasks_wait(tasks, error);
}

void xt_hfile_writer_keep_block(XtHFileWriter *writer, const XtHFileBlock *block)
{
    add_block(writer, *block);
}

void xt_hfile_writer_count_kept(XtHFileWriter *writer, guint64 entries)
{
    writer->trailer[XT_HFILE_ENTRY_COUNT] += entries;
}

void xt_hfile_run_clear(XtHFileRun *run)
{
    xt_buffer_clear(&run->payload);
}

gboolean xt_hfile_writer_is_empty(const XtHFileWriter *writer)
{
    return writer->entries == 0;
}

static int compare_blocks(gconstpointer a, gconstpointer b)
{
    return xt_view_compare((*(const Block *const *)a)->stored.first_key, (*(const Block *const *)b)->stored.first_key);
}

static void put_vint(XtBuffer *out, gsize value)
{
    gsize width = value > 0xff ? 2 : 1;

    if (value >= 0x80)
        xt_buffer_put_byte(out, (guint8)(0x90 - width));
    xt_buffer_put_be(out, value, width);
}

static void put_indexes(XtHFileWriter *writer, guint64 *trailer)
{
    g_auto(XtBuffer) index = { 0 };
    guint64 offset = 0;

    g_ptr_array_sort(writer->blocks, compare_blocks);
    for (guint i = 0; i < writer->blocks->len; i++) {
        const XtHFileBlock *block = &((const Block *)writer->blocks->pdata[i])->stored;

        xt_buffer_put_be(&index, offset, 8);
        xt_buffer_put_be(&index, block->size, 4);
        put_vint(&index, block->first_key.len + KEY_OVERHEAD);
        put_key(&index, block->first_key);
        trailer[XT_HFILE_LAST_BLOCK] = offset;
        offset += block->size;
    }
    trailer[XT_HFILE_INDEX_OFFSET] = offset;
    trailer[XT_HFILE_INDEX_SIZE] = index.len;
    trailer[XT_HFILE_INDEX_COUNT] = writer->blocks->len;
    put_block(&writer->tail, XT_HFILE_MAGIC_INDEX, xt_buffer_view(&index));
    put_block(&writer->tail, XT_HFILE_MAGIC_INDEX, xt_view("", 0)); /* of the meta blocks */
}

static void put_sized(XtBuffer *out, XtView bytes)
{
    xt_buffer_put_varint(out, bytes.len);
    xt_buffer_put_view(out, bytes);
}

static void put_bytes_field(XtBuffer *out, guint number, XtView bytes)
{
    xt_buffer_put_varint(out, number << 3 | XT_PROTOBUF_BYTES);
    put_sized(out, bytes);
}

static void put_info_entry(XtBuffer *message, const char *name, XtView value)
{
    g_auto(XtBuffer) pair = { 0 };

    put_bytes_field(&pair, 1, xt_view_of(name));
    put_bytes_field(&pair, 2, value);
    put_bytes_field(message, 1, xt_buffer_view(&pair));
}

static void put_info_number(XtBuffer *message, const char *name, guint64 value, gsize width)
{
    g_auto(XtBuffer) bytes = { 0 };

    xt_buffer_put_be(&bytes, value, width);
    put_info_entry(message, name, xt_buffer_view(&bytes));
}

static void put_info(XtHFileWriter *writer)
{
    g_auto(XtBuffer) message = { 0 };
    g_auto(XtBuffer) last_key = { 0 };
    g_auto(XtBuffer) payload = { 0 };
    guint64 value_bytes = writer->plain_bytes - writer->key_bytes - (ENTRY_HEADER_SIZE + 1) * writer->entries;

    put_key(&last_key, xt_buffer_view(&writer->last_key));
    put_info_number(&message, XT_HFILE_INFO_KEY_VALUE_VERSION, 1, 4);
    put_info_number(&message, "MAX_MEMSTORE_TS_KEY", 0, 8);
    put_info_number(&message, "hfile.AVG_KEY_LEN", writer->key_bytes / writer->entries, 4);
    put_info_number(&message, "hfile.AVG_VALUE_LEN", value_bytes / writer->entries, 4);
    put_info_number(&message, "hfile.CREATE_TIME_TS", 0, 8);
    put_info_entry(&message, "hfile.LASTKEY", xt_buffer_view(&last_key));
    put_info_entry(&message, XT_HFILE_INFO_SCHEMA, xt_view_of(writer->schema));
    xt_buffer_put_text(&payload, XT_HFILE_MAGIC_PROTOBUF);
    put_sized(&payload, xt_buffer_view(&message));
    put_block(&writer->tail, XT_HFILE_MAGIC_INFO, xt_buffer_view(&payload));
}

static void put_trailer(XtBuffer *out, const guint64 *trailer)
{
    g_auto(XtBuffer) message = { 0 };
    gsize end = out->len + XT_HFILE_TRAILER_SIZE - 4;

    for (guint field = XT_HFILE_INFO_OFFSET; field < XT_HFILE_FIELD_END; field++) {
        if (field == XT_HFILE_COMPARATOR) {
            put_bytes_field(&message, field, xt_view_of(COMPARATOR));
            continue;
        }
        xt_buffer_put_varint(&message, field << 3 | XT_PROTOBUF_VARINT);
        xt_buffer_put_varint(&message, trailer[field]);
    }
    xt_buffer_put_text(out, XT_HFILE_MAGIC_TRAILER);
    put_sized(out, xt_buffer_view(&message));
    memset(xt_buffer_reserve(out, end - out->len), 0, end - out->len);
    out->len = end;
    xt_buffer_put_be(out, XT_HFILE_VERSION << 24 | XT_HFILE_VERSION, 4); /* minor and major */
}

gboolean xt_hfile_writer_finish(XtHFileWriter *writer, guint64 *size, GError **error)
{
    guint64 *trailer = writer->trailer;

    g_assert(writer->entries > 0);
    if (!xt_tasks_wait(writer->tasks, error))
        return FALSE;
    trailer[XT_HFILE_ENTRY_COUNT] += writer->entries;
    trailer[XT_HFILE_INDEX_LEVELS] = 1;
    trailer[XT_HFILE_CODEC] = XT_HFILE_CODEC_GZIP;
    put_indexes(writer, trailer);
    trailer[XT_HFILE_INFO_OFFSET] = trailer[XT_HFILE_INDEX_OFFSET] + writer->tail.len;
    put_info(writer);
    *size = trailer[XT_HFILE_INDEX_OFFSET] + writer->tail.len + XT_HFILE_TRAILER_SIZE;
    return TRUE;
}

static gboolean read_back(const XtHFileBlock *block, XtHFileCursor *kept, XtSpoolReader *spooled, XtView *bytes,
                          GError **error)
{
    XtView key;

    if (block->file) {
        kept->file = block->file;
        return xt_hfile_read_stored(kept, block, bytes, error);
    }
    return xt_spool_reader_next(spooled, &key, bytes) ||
           (xt_spool_reader_check(spooled, error) && xt_fail(error, XT_ERROR_IO, "a temporary file has lost a block"));
}

gboolean xt_hfile_writer_emit(XtHFileWriter *writer, XtHFileSink sink, gpointer data, GError **error)
{
    g_autoptr(XtSpoolReader) spooled = xt_spool_read(writer->spool);
    g_auto(XtHFileCursor) kept = { 0 };
    XtView bytes;

    for (guint i = 0; i < writer->blocks->len; i++) {
        if (!read_back(&((const Block *)writer->blocks->pdata[i])->stored, &kept, spooled, &bytes, error) ||
            !sink(bytes, data, error))
            return FALSE;
        writer->trailer[XT_HFILE_PLAIN_BYTES] += xt_load_be(bytes.data + XT_HFILE_AT_PLAIN_SIZE, 4);
    }
    put_trailer(&writer->tail, writer->trailer);
    return sink(xt_buffer_view(&writer->tail), data, error);
}
