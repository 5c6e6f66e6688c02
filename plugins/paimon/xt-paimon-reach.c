#include "xt-paimon-reach.h"

#include "xt-paimon-row.h"

typedef struct {
    XtValue min, max;
    gboolean has_values;
    gboolean unbounded; /* some value is one that a manifest's bounds do not cover */
} Span;

struct XtPaimonReach {
    const XtPaimonColumns *columns;
    GMutex lock;
    Span *spans;
    XtArena arena;
};

XtPaimonReach *xt_paimon_reach_new(const XtPaimonColumns *columns)
{
    XtPaimonReach *reach = g_new0(XtPaimonReach, 1);

    reach->columns = columns;
    reach->spans = xt_arena_new0(&reach->arena, Span, columns->count);
    g_mutex_init(&reach->lock);
    return reach;
}

void xt_paimon_reach_free(XtPaimonReach *reach)
{
    g_mutex_clear(&reach->lock);
    xt_arena_clear(&reach->arena);
    g_free(reach);
}

/* Returns: FALSE for a null, a malformed row, and the types that writers order in different ways. */
static gboolean get_ordered(const XtPaimonColumns *columns, XtView bytes, guint index, XtValue *out)
{
    const XtPaimonType *type = columns->types[index];
    XtNullable value;
    XtPaimonRow row;

    if (xt_type_holds(&type->type) == XT_HOLDS_REAL || type->type.kind == XT_TYPE_BINARY ||
        !xt_paimon_row_open(bytes, &row) || row.count != columns->count ||
        !xt_paimon_row_get(&row, index, type, &value))
        return FALSE;
    *out = value.value;
    return !value.is_null;
}

void xt_paimon_reach_add(XtPaimonReach *reach, XtView partition)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reach->lock);

    for (guint i = 0; i < reach->columns->count; i++) {
        const XtType *type = &reach->columns->types[i]->type;
        Span *span = &reach->spans[i];
        XtValue value;

        if (!get_ordered(reach->columns, partition, i, &value)) {
            span->unbounded = TRUE;
            continue;
        }
        if (!span->has_values || xt_value_compare(type, &value, &span->min) < 0)
            span->min = xt_value_copy(type, &value, &reach->arena);
        if (!span->has_values || xt_value_compare(type, &value, &span->max) > 0)
            span->max = xt_value_copy(type, &value, &reach->arena);
        span->has_values = TRUE;
    }
}

static gboolean is_out_of_reach(const XtPaimonReach *reach, const XtPaimonManifest *manifest)
{
    for (guint i = 0; i < reach->columns->count; i++) {
        const XtType *type = &reach->columns->types[i]->type;
        const Span *span = &reach->spans[i];
        XtValue min, max;

        if (span->has_values && !span->unbounded && get_ordered(reach->columns, manifest->min_partition, i, &min) &&
            get_ordered(reach->columns, manifest->max_partition, i, &max) &&
            (xt_value_compare(type, &max, &span->min) < 0 || xt_value_compare(type, &min, &span->max) > 0))
            return TRUE;
    }
    return FALSE;
}

void xt_paimon_reach_prune(const XtPaimonReach *reach, XtPaimonManifests *manifests)
{
    for (guint i = manifests->files->len; i-- > 0;) {
        if (is_out_of_reach(reach, manifests->files->pdata[i]))
            g_ptr_array_remove_index_fast(manifests->files, i);
    }
}
