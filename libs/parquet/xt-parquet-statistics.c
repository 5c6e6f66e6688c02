/* How values sort, and which of a footer's statistics can be trusted. */
#include "xt-parquet-metadata.h"

/* ---- Order ---- */

static gboolean is_floating(const XtParquetField *leaf)
{
    return leaf->type == XT_PARQUET_FLOAT || leaf->type == XT_PARQUET_DOUBLE ||
           leaf->logical.kind == XT_PARQUET_LOGICAL_FLOAT16;
}

static gboolean is_bytes(const XtParquetField *leaf)
{
    return leaf->type == XT_PARQUET_BYTE_ARRAY || leaf->type == XT_PARQUET_FIXED;
}

static gboolean is_unsigned(const XtParquetField *leaf)
{
    return leaf->logical.kind == XT_PARQUET_LOGICAL_INTEGER && !leaf->logical.is_signed;
}

/* Whether the deprecated bounds, which ignore annotations and take bytes as signed, are in the type's order too. */
static gboolean sorts_as_signed(const XtParquetField *leaf)
{
    return !is_bytes(leaf) && !is_unsigned(leaf);
}

gboolean xt_parquet_has_order(const XtParquetField *leaf)
{
    return leaf->type != XT_PARQUET_INT96 && leaf->logical.kind != XT_PARQUET_LOGICAL_OTHER &&
           leaf->logical.kind != XT_PARQUET_LOGICAL_NULL;
}

#define SIGN_BIT ((guint64)1 << 63)

/* A number of 2, 4 or 8 bytes, shifted so that its sign is the top bit. */
static guint64 load_aligned(XtView value)
{
    if (value.len == 8)
        return xt_load_le(value.data, 8);
    return value.len == 4 ? xt_load_le(value.data, 4) << 32 : xt_load_le(value.data, 2) << 48;
}

gboolean xt_parquet_is_nan(const XtParquetField *leaf, XtView value)
{
    guint64 infinity = (guint64)(value.len == 8 ? 0x7ff0 : value.len == 4 ? 0x7f80 : 0x7c00) << 48;

    return is_floating(leaf) && (load_aligned(value) & ~SIGN_BIT) > infinity;
}

/* Maps a number to an unsigned one that sorts the same. */
static guint64 sort_key(const XtParquetField *leaf, XtView value)
{
    guint64 bits = load_aligned(value);

    if (is_floating(leaf) && (bits & SIGN_BIT))
        return ~bits;
    return is_unsigned(leaf) ? bits : bits ^ SIGN_BIT;
}

/* Big-endian two's complement of any lengths. */
static int compare_decimals(XtView a, XtView b)
{
    guint8 a_sign = a.len && a.data[0] >= 0x80 ? 0xff : 0;
    guint8 b_sign = b.len && b.data[0] >= 0x80 ? 0xff : 0;

    if (a_sign != b_sign)
        return a_sign ? -1 : 1;
    for (gsize place = MAX(a.len, b.len); place > 0; place--) {
        int order = (place > a.len ? a_sign : a.data[a.len - place]) - (place > b.len ? b_sign : b.data[b.len - place]);

        if (order)
            return order;
    }
    return 0;
}

int xt_parquet_compare(const XtParquetField *leaf, XtView a, XtView b)
{
    guint64 a_key, b_key;

    if (is_bytes(leaf) && leaf->logical.kind == XT_PARQUET_LOGICAL_DECIMAL)
        return compare_decimals(a, b);
    if ((is_bytes(leaf) && !is_floating(leaf)) || leaf->type == XT_PARQUET_BOOLEAN || leaf->type == XT_PARQUET_INT96)
        return xt_view_compare(a, b);
    a_key = sort_key(leaf, a);
    b_key = sort_key(leaf, b);
    return (a_key > b_key) - (a_key < b_key);
}

/* ---- Writers ---- */

static guint read_number(XtView text, gsize *pos)
{
    guint number = 0;

    for (; *pos < text.len && g_ascii_isdigit(text.text[*pos]) && number < 1000; ++*pos)
        number = number * 10 + (guint)(text.text[*pos] - '0');
    ++*pos;
    return number;
}

/* Whether @created_by names @program with no version, or with one before @major.@minor. */
static gboolean is_before(XtView created_by, const char *program, guint major, guint minor)
{
    gsize pos = strlen(program);
    XtView rest;
    guint found;

    if (!xt_view_has_prefix(created_by, program) || (created_by.len > pos && created_by.text[pos] != ' '))
        return FALSE;
    rest = xt_view_slice(created_by, pos, created_by.len - pos);
    if (!xt_view_has_prefix(rest, " version "))
        return TRUE;
    pos = strlen(" version ");
    found = read_number(rest, &pos);
    return found != major ? found < major : read_number(rest, &pos) < minor;
}

XtParquetQuirks xt_parquet_quirks_of(XtView created_by)
{
    return (XtParquetQuirks){
        .reuses_byte_bounds = created_by.len == 0 || is_before(created_by, "parquet-mr", 1, 8),
        .misorders_decimals =
            is_before(created_by, "parquet-cpp", 4, 0) || is_before(created_by, "parquet-cpp-arrow", 4, 0),
        .implies_type_order = xt_view_has_prefix(created_by, "DuckDB"),
    };
}

/* ---- Trust ---- */

static gboolean is_well_formed(const XtParquetField *leaf, XtView bound)
{
    if (leaf->type == XT_PARQUET_BYTE_ARRAY)
        return bound.len > 0 || leaf->logical.kind != XT_PARQUET_LOGICAL_DECIMAL;
    return bound.len == xt_parquet_field_width(leaf) && (leaf->type != XT_PARQUET_BOOLEAN || bound.data[0] <= 1);
}

static gboolean is_in_type_order(const XtParquetStatistics *statistics, const XtParquetField *leaf,
                                 XtParquetOrder order, const XtParquetQuirks *quirks)
{
    if (order == XT_PARQUET_ORDER_UNKNOWN || (order == XT_PARQUET_ORDER_IEEE_754 && !is_floating(leaf)))
        return FALSE;
    if (sorts_as_signed(leaf))
        return TRUE;
    if (statistics->is_deprecated && is_bytes(leaf) && quirks->reuses_byte_bounds)
        return FALSE;
    if (is_bytes(leaf) && leaf->logical.kind == XT_PARQUET_LOGICAL_DECIMAL && quirks->misorders_decimals)
        return FALSE;
    if (!statistics->is_deprecated && (order != XT_PARQUET_ORDER_UNSTATED || quirks->implies_type_order))
        return TRUE;
    /* A single value is its own bound in every order. */
    return xt_view_equal(statistics->min, statistics->max);
}

/* Writers need not tell the two zeroes apart. */
static void widen_zeroes(XtParquetStatistics *statistics)
{
    static const guint8 zeroes[9] = { [8] = 0x80 };
    gsize width = statistics->min.len;

    if ((load_aligned(statistics->min) & ~SIGN_BIT) == 0)
        statistics->min = xt_view(zeroes + sizeof zeroes - width, width);
    if ((load_aligned(statistics->max) & ~SIGN_BIT) == 0)
        statistics->max = xt_view(zeroes, width);
}

static gboolean vet_bounds(XtParquetStatistics *statistics, const XtParquetField *leaf, XtParquetOrder order,
                           const XtParquetQuirks *quirks)
{
    gboolean has_min = statistics->min.data && is_well_formed(leaf, statistics->min);
    gboolean has_max = statistics->max.data && is_well_formed(leaf, statistics->max);

    /* A NaN upsets the writer's comparisons, so the other bound is not safe either. */
    if ((has_min && xt_parquet_is_nan(leaf, statistics->min)) ||
        (has_max && xt_parquet_is_nan(leaf, statistics->max))) {
        statistics->saw_nan = TRUE;
        return FALSE;
    }
    if (!has_min || !has_max || !xt_parquet_has_order(leaf) || !is_in_type_order(statistics, leaf, order, quirks))
        return FALSE;
    if (is_floating(leaf))
        widen_zeroes(statistics);
    return xt_parquet_compare(leaf, statistics->min, statistics->max) <= 0;
}

static void drop_bounds(XtParquetStatistics *statistics)
{
    *statistics = (XtParquetStatistics){ statistics->null_count, statistics->nan_count, statistics->saw_nan };
}

/* An exactness flag that the file does not state, until the chunk is vetted. */
#define UNSTATED (-1)

void xt_parquet_statistics_vet(XtParquetChunk *chunk, const XtParquetField *leaf, XtParquetOrder order,
                               const XtParquetQuirks *quirks)
{
    XtParquetStatistics *statistics = &chunk->statistics;
    gboolean is_never_cut = !is_bytes(leaf) || leaf->logical.kind == XT_PARQUET_LOGICAL_DECIMAL || is_floating(leaf);

    if (leaf->max_definition == 0)
        statistics->null_count = 0;
    else if (statistics->null_count < 0 || statistics->null_count > chunk->n_values)
        statistics->null_count = XT_PARQUET_UNKNOWN;
    if (statistics->nan_count < 0 || statistics->nan_count > chunk->n_values || !is_floating(leaf))
        statistics->nan_count = XT_PARQUET_UNKNOWN;
    statistics->saw_nan = statistics->nan_count > 0;
    if (statistics->min_is_exact == UNSTATED)
        statistics->min_is_exact = is_never_cut;
    if (statistics->max_is_exact == UNSTATED)
        statistics->max_is_exact = is_never_cut;
    statistics->has_bounds = statistics->null_count != chunk->n_values && vet_bounds(statistics, leaf, order, quirks);
    if (!statistics->has_bounds)
        drop_bounds(statistics);
    if (statistics->saw_nan && statistics->nan_count == 0)
        statistics->nan_count = XT_PARQUET_UNKNOWN;
}

/* ---- Whole files ---- */

static gint64 add_counts(gint64 a, gint64 b)
{
    return a < 0 || b < 0 || a > G_MAXINT64 - b ? XT_PARQUET_UNKNOWN : a + b;
}

static void widen_bounds(XtParquetStatistics *total, const XtParquetField *leaf, const XtParquetStatistics *part)
{
    if (!total->has_bounds || xt_parquet_compare(leaf, part->min, total->min) < 0) {
        total->min = part->min;
        total->min_is_exact = part->min_is_exact;
    }
    if (!total->has_bounds || xt_parquet_compare(leaf, part->max, total->max) > 0) {
        total->max = part->max;
        total->max_is_exact = part->max_is_exact;
    }
    total->has_bounds = TRUE;
}

XtParquetStatistics xt_parquet_footer_statistics(const XtParquetFooter *footer, guint leaf)
{
    XtParquetStatistics total = { 0 };
    gboolean is_spoilt = FALSE;

    for (guint i = 0; i < footer->n_row_groups; i++) {
        const XtParquetChunk *chunk = &footer->row_groups[i].chunks[leaf];
        const XtParquetStatistics *part = &chunk->statistics;

        if (footer->row_groups[i].n_rows == 0)
            continue;
        total.null_count = add_counts(total.null_count, part->null_count);
        total.nan_count = add_counts(total.nan_count, part->null_count == chunk->n_values ? 0 : part->nan_count);
        total.saw_nan |= part->saw_nan;
        if (part->has_bounds)
            widen_bounds(&total, footer->schema.leaves[leaf], part);
        else if (chunk->is_encrypted || add_counts(part->null_count, MAX(part->nan_count, 0)) != chunk->n_values)
            is_spoilt = TRUE;
    }
    if (is_spoilt)
        drop_bounds(&total);
    return total;
}

/* ---- Thrift ---- */

void xt_parquet_statistics_decode(XtThriftReader *reader, XtParquetStatistics *statistics)
{
    XtView old_min = { 0 }, old_max = { 0 };

    statistics->min_is_exact = statistics->max_is_exact = UNSTATED;
    for (XtThriftField field = { 0 }; xt_thrift_next_field(reader, &field);) {
        switch (field.key) {
        case XT_THRIFT_KEY(1, BINARY):
            old_max = xt_thrift_read_binary(reader);
            break;
        case XT_THRIFT_KEY(2, BINARY):
            old_min = xt_thrift_read_binary(reader);
            break;
        case XT_THRIFT_KEY(3, I64):
            statistics->null_count = xt_thrift_read_i64(reader);
            break;
        case XT_THRIFT_KEY(5, BINARY):
            statistics->max = xt_thrift_read_binary(reader);
            break;
        case XT_THRIFT_KEY(6, BINARY):
            statistics->min = xt_thrift_read_binary(reader);
            break;
        case XT_THRIFT_KEY(7, BOOL):
            statistics->max_is_exact = field.boolean;
            break;
        case XT_THRIFT_KEY(8, BOOL):
            statistics->min_is_exact = field.boolean;
            break;
        case XT_THRIFT_KEY(9, I64):
            statistics->nan_count = xt_thrift_read_i64(reader);
            break;
        default:
            xt_thrift_skip_field(reader, &field);
        }
    }
    if (!statistics->min.data && !statistics->max.data) {
        statistics->min = old_min;
        statistics->max = old_max;
        statistics->is_deprecated = TRUE;
    }
}

void xt_parquet_statistics_encode(XtThriftWriter *writer, guint16 id, const XtParquetField *leaf,
                                  const XtParquetStatistics *statistics)
{
    XtThriftWriter inner = xt_thrift_put_struct(writer, id);
    XtParquetStatistics own = *statistics;

    if (own.has_bounds && is_floating(leaf))
        widen_zeroes(&own);
    if (own.has_bounds && sorts_as_signed(leaf)) {
        xt_thrift_put_binary(&inner, 1, own.max);
        xt_thrift_put_binary(&inner, 2, own.min);
    }
    xt_thrift_put_i64(&inner, 3, own.null_count);
    if (own.has_bounds) {
        xt_thrift_put_binary(&inner, 5, own.max);
        xt_thrift_put_binary(&inner, 6, own.min);
        xt_thrift_put_bool(&inner, 7, own.max_is_exact);
        xt_thrift_put_bool(&inner, 8, own.min_is_exact);
    }
    if (is_floating(leaf))
        xt_thrift_put_i64(&inner, 9, own.nan_count);
    xt_thrift_end(&inner);
}
