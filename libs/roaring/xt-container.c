#include "xt-container.h"

#define MAX_RUNS (XT_CONTAINER_WORDS * sizeof(guint64) / sizeof(XtRun))

guint xt_run_set_bits(XtRun run, guint64 words[XT_CONTAINER_WORDS])
{
    guint first = run.first / 64, last = run.last / 64, added = 0;

    for (guint i = first; i <= last; i++) {
        guint64 mask = G_MAXUINT64 << (i == first ? run.first % 64 : 0);

        mask &= G_MAXUINT64 >> (i == last ? 63 - run.last % 64 : 0);
        added += (guint)__builtin_popcountll(mask & ~words[i]);
        words[i] |= mask;
    }
    return added;
}

static void convert_to_bits(XtContainer *container)
{
    container->words = g_new0(guint64, XT_CONTAINER_WORDS);
    for (guint i = 0; i < container->run_count; i++)
        xt_run_set_bits(container->runs[i], container->words);
    g_clear_pointer(&container->runs, g_free);
    container->run_count = container->run_capacity = 0;
}

/* Returns: the index of the first run that ends at or after @value, or the count of runs. */
static guint find_run(const XtContainer *container, int value)
{
    guint low = 0, high = container->run_count;

    if (high == 0 || container->runs[high - 1].last < value)
        return high;
    if (container->runs[high - 1].first <= value)
        return high - 1;
    while (low < high) {
        guint middle = (low + high) / 2;

        if (container->runs[middle].last < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_to_runs(XtContainer *container, XtRun run)
{
    guint start = find_run(container, run.first - 1), end = start;

    /* The new run takes the place of all that it overlaps or touches. */
    for (; end < container->run_count && container->runs[end].first <= run.last + 1; end++) {
        run.first = MIN(run.first, container->runs[end].first);
        run.last = MAX(run.last, container->runs[end].last);
        container->cardinality -= xt_run_length(container->runs[end]);
    }
    if (start == end && container->run_count == container->run_capacity) {
        container->run_capacity = MAX(2 * container->run_capacity, 4);
        container->runs = g_renew(XtRun, container->runs, container->run_capacity);
    }
    if (end < container->run_count)
        memmove(container->runs + start + 1, container->runs + end, (container->run_count - end) * sizeof(XtRun));
    container->runs[start] = run;
    container->run_count = container->run_count + 1 - (end - start);
    container->cardinality += xt_run_length(run);
}

void xt_container_add(XtContainer *container, XtRun run)
{
    if (container->run_count == MAX_RUNS)
        convert_to_bits(container);
    if (container->words)
        container->cardinality += xt_run_set_bits(run, container->words);
    else
        add_to_runs(container, run);
}

void xt_container_add_all(XtContainer *container, const XtContainer *other)
{
    XtRun run;

    for (guint cursor = 0; xt_container_next_run(other, &cursor, &run);)
        xt_container_add(container, run);
}

void xt_container_remove_all(XtContainer *container, const XtContainer *other)
{
    XtContainer kept = { .key = container->key };
    guint hole_cursor = 0;
    XtRun run, hole;
    gboolean has_hole = xt_container_next_run(other, &hole_cursor, &hole);

    for (guint cursor = 0; xt_container_next_run(container, &cursor, &run);) {
        guint from = run.first;

        while (has_hole && hole.first <= run.last) {
            if (hole.first > from)
                xt_container_add(&kept, (XtRun){ (guint16)from, hole.first - 1 });
            from = MAX(from, hole.last + 1U);
            if (hole.last > run.last)
                break; /* it may reach the next run too */
            has_hole = xt_container_next_run(other, &hole_cursor, &hole);
        }
        if (from <= run.last)
            xt_container_add(&kept, (XtRun){ (guint16)from, run.last });
    }
    xt_container_clear(container);
    *container = kept;
}

void xt_container_clear(XtContainer *container)
{
    g_free(container->runs);
    g_free(container->words);
    *container = (XtContainer){ 0 };
}

gboolean xt_container_contains(const XtContainer *container, guint16 value)
{
    guint index;

    if (container->words)
        return (container->words[value / 64] >> value % 64 & 1) != 0;
    index = find_run(container, value);
    return index < container->run_count && container->runs[index].first <= value;
}

guint16 xt_container_maximum(const XtContainer *container)
{
    guint index = XT_CONTAINER_WORDS - 1;

    if (!container->words)
        return container->runs[container->run_count - 1].last;
    while (container->words[index] == 0)
        index--;
    return (guint16)(64 * index + 63 - (guint)__builtin_clzll(container->words[index]));
}

/* Returns: the first bit at or after @from that is @set, or XT_CONTAINER_SPAN. */
static guint find_bit(const guint64 *words, guint from, gboolean set)
{
    for (; from < XT_CONTAINER_SPAN; from = (from / 64 + 1) * 64) {
        guint64 word = (set ? words[from / 64] : ~words[from / 64]) >> from % 64;

        if (word)
            return from + (guint)__builtin_ctzll(word);
    }
    return XT_CONTAINER_SPAN;
}

gboolean xt_container_next_run(const XtContainer *container, guint *cursor, XtRun *run)
{
    guint first;

    if (!container->words) {
        if (*cursor == container->run_count)
            return FALSE;
        *run = container->runs[(*cursor)++];
        return TRUE;
    }
    first = find_bit(container->words, *cursor, TRUE);
    *cursor = find_bit(container->words, first, FALSE);
    *run = (XtRun){ (guint16)first, (guint16)(*cursor - 1) };
    return first < XT_CONTAINER_SPAN;
}
