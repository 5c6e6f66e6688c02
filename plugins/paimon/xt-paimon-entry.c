#include "xt-paimon-entry.h"

#include "xt-avro-decode.h"

/* The least that an entry's required members take, which bounds the memory for a block's entries. */
#define MIN_ENTRY_BYTES 8
#define UNSET G_MININT64

G_STATIC_ASSERT(offsetof(XtPaimonEntry, written_columns) + sizeof(XtView) == sizeof(XtPaimonEntry));

void xt_paimon_put_place(XtBuffer *out, XtView partition, gint64 bucket, XtView name)
{
    xt_buffer_put_be(out, partition.len, 4);
    xt_buffer_put_view(out, partition);
    xt_buffer_put_be(out, (guint64)bucket, 8);
    xt_buffer_put_view(out, name);
}

void xt_paimon_entry_pack(const XtPaimonEntry *entry, XtBuffer *out)
{
    xt_buffer_put(out, entry, sizeof *entry);
    for (gsize i = 0; i < XT_PAIMON_ENTRY_VIEWS; i++)
        xt_buffer_put_view(out, entry->views[i]);
}

XtPaimonEntry xt_paimon_entry_unpack(XtView bytes)
{
    const guint8 *next = bytes.data + sizeof(XtPaimonEntry);
    XtPaimonEntry entry;

    memcpy(&entry, bytes.data, sizeof entry);
    for (gsize i = 0; i < XT_PAIMON_ENTRY_VIEWS; i++) {
        if (entry.views[i].data)
            entry.views[i].data = next;
        next += entry.views[i].len;
    }
    return entry;
}

typedef enum {
    READ_NOTHING,
    READ_NUMBER,
    READ_BYTES,
    READ_NUMBERS,
    READ_NAMES,
    READ_RECORD,
} Action;

/* Where a member of an Avro record goes. Writers differ in which members they have, and in their order. */
typedef struct Member Member;
struct Member {
    const char *name;
    Action action;
    gsize offset;          /* in XtPaimonEntry */
    const Member *members; /* of a record: those that we know, ending in one with no name. In a plan: one for each */
};

#define MEMBER(name, action, member)                                                                                   \
    {                                                                                                                  \
        name, action, offsetof(XtPaimonEntry, member)                                                                  \
    }

static const Member stats_members[] = {
    MEMBER("_MIN_VALUES", READ_BYTES, min_values),
    MEMBER("_MAX_VALUES", READ_BYTES, max_values),
    MEMBER("_NULL_COUNTS", READ_NUMBERS, null_counts),
    { NULL },
};

static const Member file_members[] = {
    MEMBER("_FILE_NAME", READ_BYTES, name),
    MEMBER("_FILE_SIZE", READ_NUMBER, size),
    MEMBER("_ROW_COUNT", READ_NUMBER, rows),
    MEMBER("_MIN_KEY", READ_BYTES, min_key),
    MEMBER("_MAX_KEY", READ_BYTES, max_key),
    MEMBER("_SCHEMA_ID", READ_NUMBER, schema_id),
    MEMBER("_LEVEL", READ_NUMBER, level),
    MEMBER("_CREATION_TIME", READ_NUMBER, created_ms),
    MEMBER("_DELETE_ROW_COUNT", READ_NUMBER, retractions),
    MEMBER("_VALUE_STATS_COLS", READ_NAMES, stats_columns),
    MEMBER("_EXTERNAL_PATH", READ_BYTES, external_path),
    MEMBER("_WRITE_COLS", READ_NAMES, written_columns),
    { "_VALUE_STATS", READ_RECORD, .members = stats_members },
    { NULL },
};

static const Member entry_members[] = {
    MEMBER("_KIND", READ_NUMBER, kind),
    MEMBER("_PARTITION", READ_BYTES, partition),
    MEMBER("_BUCKET", READ_NUMBER, bucket),
    { "_FILE", READ_RECORD, .members = file_members },
    { NULL },
};

/* Returns: @known as it applies to values of @type; a value of another kind is skipped. */
static Member plan_member(const Member *known, const XtAvroType *type, XtArena *arena)
{
    Member plan = *known;
    Member *members;

    type = xt_avro_non_null(type);
    if ((plan.action == READ_NUMBERS || plan.action == READ_NAMES) && type->kind != XT_AVRO_ARRAY)
        plan.action = READ_NOTHING;
    if (plan.action != READ_RECORD)
        return plan;
    if (type->kind != XT_AVRO_RECORD)
        return (Member){ .action = READ_NOTHING };
    plan.members = members = xt_arena_new0(arena, Member, type->count);
    for (guint i = 0; i < type->count; i++) {
        const Member *member = known->members;

        while (member->name && !g_str_equal(member->name, type->fields[i].name))
            member++;
        members[i] = plan_member(member, type->fields[i].type, arena);
    }
    return plan;
}

struct XtPaimonEntryPlan {
    const XtAvroType *type;
    Member root;
};

const XtPaimonEntryPlan *xt_paimon_entry_plan(const XtAvroType *type, XtArena *arena)
{
    static const Member root = { "", READ_RECORD, .members = entry_members };
    XtPaimonEntryPlan *plan = xt_arena_new0(arena, XtPaimonEntryPlan, 1);

    *plan = (XtPaimonEntryPlan){ type, plan_member(&root, type, arena) };
    return plan;
}

typedef struct {
    XtCursor cursor;
    XtArena *arena;
    XtBuffer *items;
} Decoder;

static gboolean read_item(Decoder *decoder, Action action, const XtAvroType *type, GError **error)
{
    gint64 number = -1;
    XtView name = { 0 };

    if (action == READ_NUMBERS) {
        if (!xt_avro_read_optional_long(&decoder->cursor, type, &number, error))
            return FALSE;
        xt_buffer_put(decoder->items, &number, sizeof number);
        return TRUE;
    }
    if (!xt_avro_read_optional_bytes(&decoder->cursor, type, &name, error))
        return FALSE;
    xt_buffer_put_view(decoder->items, name);
    xt_buffer_put_byte(decoder->items, '\0');
    return TRUE;
}

static gboolean read_items(Decoder *decoder, Action action, const XtAvroType *type, XtView *out, GError **error)
{
    decoder->items->len = 0;
    for (gsize left = 0;;) {
        if (!xt_avro_next_item(&decoder->cursor, type, &left, error))
            return FALSE;
        if (left == 0)
            break;
        if (decoder->arena->size + decoder->items->len > XT_MAX_DOCUMENT_BYTES)
            return xt_fail(error, XT_ERROR_CORRUPT, "a block holds too many statistics");
        if (!read_item(decoder, action, type->items, error))
            return FALSE;
    }
    *out = xt_arena_copy(decoder->arena, xt_buffer_view(decoder->items));
    return TRUE;
}

static gboolean decode(Decoder *decoder, const Member *plan, const XtAvroType *type, XtPaimonEntry *entry,
                       GError **error)
{
    gpointer slot = G_STRUCT_MEMBER_P(entry, plan->offset);

    if (plan->action == READ_NOTHING)
        return xt_avro_skip(&decoder->cursor, type, error);
    if (plan->action == READ_NUMBER)
        return xt_avro_read_optional_long(&decoder->cursor, type, slot, error);
    if (plan->action == READ_BYTES)
        return xt_avro_read_optional_bytes(&decoder->cursor, type, slot, error);
    if (!xt_avro_read_branch(&decoder->cursor, &type, error))
        return FALSE;
    if (type->kind == XT_AVRO_NULL)
        return TRUE;
    if (plan->action != READ_RECORD)
        return read_items(decoder, plan->action, type, slot, error);
    for (guint i = 0; i < type->count; i++) {
        if (!decode(decoder, &plan->members[i], type->fields[i].type, entry, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean check_entry(const XtPaimonEntry *entry, GError **error)
{
    if (entry->name.len == 0 || !entry->partition.data || entry->bucket == UNSET)
        return xt_fail(error, XT_ERROR_CORRUPT, "an entry lacks its file's name, partition or bucket");
    if ((entry->kind != XT_PAIMON_ADD && entry->kind != XT_PAIMON_DELETE) || entry->level < 0 || entry->size < 0 ||
        entry->rows < 0 || entry->schema_id < 0)
        return xt_fail(error, XT_ERROR_CORRUPT, "the entry of %.*s has no valid kind, level, size, row count or schema",
                       XT_VIEW_ARGS(entry->name));
    return TRUE;
}

gboolean xt_paimon_entries_decode(const XtPaimonEntryPlan *plan, const XtAvroBlock *block, XtArena *arena,
                                  GArray *entries, GError **error)
{
    g_auto(XtBuffer) scratch = { 0 };
    Decoder decoder = { .arena = arena, .items = &scratch };

    if (!xt_avro_block_open(block, &scratch, &decoder.cursor, error))
        return FALSE;
    if (block->count > decoder.cursor.len / MIN_ENTRY_BYTES)
        return xt_fail(error, XT_ERROR_CORRUPT, "the block at byte %zu is too short for its entries", block->offset);
    decoder.cursor = xt_cursor(xt_arena_copy(arena, xt_view(decoder.cursor.data, decoder.cursor.len)));
    for (gsize i = 0; i < block->count; i++) {
        XtPaimonEntry entry = { UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, .retractions = -1 };

        if (!decode(&decoder, &plan->root, plan->type, &entry, error) || !check_entry(&entry, error))
            return FALSE;
        g_array_append_val(entries, entry);
    }
    return xt_avro_block_finish(block, &decoder.cursor, error);
}
