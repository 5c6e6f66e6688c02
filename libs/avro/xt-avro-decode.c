#include "xt-avro-decode.h"

#include "xt-limits.h"

void xt_avro_report_range(const XtCursor *cursor, const char *what, gint64 value, GError **error)
{
    xt_fail(error, XT_ERROR_CORRUPT, "the Avro %s before byte %zu cannot be %" G_GINT64_FORMAT, what, cursor->pos,
            value);
}

void xt_avro_report_kind(const XtCursor *cursor, const XtAvroType *found, XtAvroKind wanted, GError **error)
{
    xt_fail(error, XT_ERROR_CORRUPT, "the Avro value at byte %zu is of type %s, not %s", cursor->pos,
            xt_avro_kind_name(found->kind), xt_avro_kind_name(wanted));
}

static gboolean skip_nested(XtCursor *cursor, const XtAvroType *type, guint depth, GError **error);

/* Inline, so that only records, arrays and maps cost a call. */
__attribute__((always_inline)) static inline gboolean skip_value(XtCursor *cursor, const XtAvroType *type, guint depth,
                                                                 GError **error)
{
    gint64 number;
    XtView bytes;

    if (!xt_avro_read_branch(cursor, &type, error))
        return FALSE;
    if (type->kind == XT_AVRO_INT || type->kind == XT_AVRO_LONG || type->kind == XT_AVRO_ENUM)
        return xt_avro_read_long(cursor, &number, error);
    if (type->kind == XT_AVRO_STRING || type->kind == XT_AVRO_BYTES)
        return xt_avro_read_bytes(cursor, &bytes, error);
    if (type->width >= 0)
        return xt_cursor_skip(cursor, (guint64)type->width, error);
    return skip_nested(cursor, type, depth + 1, error);
}

__attribute__((always_inline)) static inline gboolean skip_fields(XtCursor *cursor, const XtAvroType *record,
                                                                  guint depth, GError **error)
{
    for (const XtAvroType *const *field = record->stored; *field; field++) {
        if (!skip_value(cursor, *field, depth, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean skip_block(XtCursor *cursor, const XtAvroType *type, gsize count, guint depth, GError **error)
{
    const XtAvroType *items = type->items;
    gboolean is_map = type->kind == XT_AVRO_MAP;
    XtView key;

    if (items->width == 0 && !is_map)
        return TRUE;
    /* Most of an Iceberg manifest is arrays of small records. */
    if (items->kind == XT_AVRO_RECORD && items->width < 0 && !is_map) {
        for (; count; count--) {
            if (!skip_fields(cursor, items, depth + 1, error))
                return FALSE;
        }
    }
    for (; count; count--) {
        if ((is_map && !xt_avro_read_bytes(cursor, &key, error)) || !skip_value(cursor, items, depth, error))
            return FALSE;
    }
    return TRUE;
}

/* A block's stated size is not trusted, so that skipping ends where reading would. */
static gboolean skip_items(XtCursor *cursor, const XtAvroType *type, guint depth, GError **error)
{
    for (;;) {
        gsize count;

        if (!xt_avro_read_count(cursor, type, &count, error))
            return FALSE;
        if (count == 0)
            return TRUE;
        if (!skip_block(cursor, type, count, depth, error))
            return FALSE;
    }
}

static gboolean skip_nested(XtCursor *cursor, const XtAvroType *type, guint depth, GError **error)
{
    if (G_UNLIKELY(depth > XT_MAX_NESTING)) {
        xt_avro_report_range(cursor, "nesting", depth, error);
        return FALSE;
    }
    return type->kind == XT_AVRO_RECORD ? skip_fields(cursor, type, depth, error)
                                        : skip_items(cursor, type, depth, error);
}

gboolean xt_avro_skip(XtCursor *cursor, const XtAvroType *type, GError **error)
{
    return skip_value(cursor, type, 0, error);
}
