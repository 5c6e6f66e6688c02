#include "xt-limits.h"
#include "xt-thrift.h"

void xt_thrift_fail(XtThriftReader *reader, const char *problem)
{
    if (reader->problem)
        return;
    reader->problem = problem;
    reader->problem_pos = reader->cursor.pos;
    reader->cursor.pos = reader->cursor.len;
}

void xt_thrift_fail_short(XtThriftReader *reader)
{
    if (!reader->problem)
        reader->is_short = TRUE;
    xt_thrift_fail(reader, "a value runs past the end");
}

gboolean xt_thrift_check(const XtThriftReader *reader, const char *what, GError **error)
{
    if (!reader->problem)
        return TRUE;
    return xt_fail(error, XT_ERROR_CORRUPT, "%s is damaged at byte %zu of it: %s", what, reader->problem_pos,
                   reader->problem);
}

static gsize check_count(XtThriftReader *reader, guint64 count, gsize least_bytes)
{
    if (count <= G_MAXINT32 && count * least_bytes <= xt_cursor_left(&reader->cursor))
        return (gsize)count;
    xt_thrift_fail_short(reader);
    return 0;
}

static gsize read_list_header(XtThriftReader *reader, XtThriftType *type, gsize least_bytes)
{
    guint8 header = xt_thrift_read_byte(reader);

    *type = header & 15;
    return check_count(reader, header >> 4 == 15 ? xt_thrift_read_varint(reader) : (guint64)(header >> 4), least_bytes);
}

gsize xt_thrift_read_list(XtThriftReader *reader, XtThriftType type, gsize least_bytes)
{
    XtThriftType found;
    gsize count = read_list_header(reader, &found, least_bytes);

    /* Some writers give an empty list no type. */
    if (count == 0 || (found == XT_THRIFT_FALSE ? XT_THRIFT_BOOL : found) == type)
        return count;
    xt_thrift_fail(reader, "a list holds the wrong type");
    return 0;
}

static void skip_container(XtThriftReader *reader, XtThriftType type, guint depth);

static void skip_bytes(XtThriftReader *reader, gsize len)
{
    if (!xt_cursor_skip(&reader->cursor, len, NULL))
        xt_thrift_fail_short(reader);
}

/* Every value takes a byte or more, so the work is bounded by the input. */
static inline void skip_value(XtThriftReader *reader, XtThriftType type, guint depth)
{
    if (type >= XT_THRIFT_I16 && type <= XT_THRIFT_I64)
        xt_thrift_read_varint(reader);
    else if (type == XT_THRIFT_BINARY)
        xt_thrift_read_binary(reader);
    else if (type >= XT_THRIFT_LIST && type <= XT_THRIFT_STRUCT)
        skip_container(reader, type, depth + 1);
    else if (type >= XT_THRIFT_BOOL && type <= XT_THRIFT_I8)
        skip_bytes(reader, 1);
    else if (type == XT_THRIFT_DOUBLE || type == XT_THRIFT_UUID)
        skip_bytes(reader, type == XT_THRIFT_DOUBLE ? 8 : 16);
    else
        xt_thrift_fail(reader, "a value has an unknown type");
}

static void skip_map(XtThriftReader *reader, guint depth)
{
    gsize count = check_count(reader, xt_thrift_read_varint(reader), 2);
    guint8 types = count ? xt_thrift_read_byte(reader) : 0;

    for (; count > 0 && !reader->problem; count--) {
        skip_value(reader, types >> 4, depth);
        skip_value(reader, types & 15, depth);
    }
}

static void skip_container(XtThriftReader *reader, XtThriftType type, guint depth)
{
    if (depth > XT_MAX_NESTING) {
        xt_thrift_fail(reader, "its nesting " XT_PAST_NESTING);
    } else if (type == XT_THRIFT_STRUCT) {
        for (XtThriftField field = { 0 }; xt_thrift_next_field(reader, &field);) {
            if (field.type != XT_THRIFT_BOOL)
                skip_value(reader, field.type, depth);
        }
    } else if (type == XT_THRIFT_MAP) {
        skip_map(reader, depth);
    } else {
        XtThriftType element;

        for (gsize count = read_list_header(reader, &element, 1); count > 0 && !reader->problem; count--)
            skip_value(reader, element, depth);
    }
}

void xt_thrift_skip(XtThriftReader *reader, XtThriftType type)
{
    skip_value(reader, type, 0);
}

guint16 xt_thrift_read_choice(XtThriftReader *reader)
{
    XtThriftField field = { 0 };

    while (xt_thrift_next_field(reader, &field))
        xt_thrift_skip_field(reader, &field);
    return field.id;
}
