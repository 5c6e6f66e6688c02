/* xt-container.h: the positions of a bitmap that share their high 48 bits. Private to this library.
 * A container is a sorted list of runs until that would outgrow a bit set, and a bit set from then on. */
#pragma once
#include "xt-bitmap.h"

#define XT_CONTAINER_BITS 16
#define XT_CONTAINER_SPAN 65536
#define XT_CONTAINER_WORDS (XT_CONTAINER_SPAN / 64)

/* Both ends belong to it. */
typedef struct {
    guint16 first, last;
} XtRun;

typedef struct {
    guint64 key;
    guint cardinality;
    guint run_count, run_capacity;
    XtRun *runs;    /* ascending, with a gap between any two */
    guint64 *words; /* in place of the runs, if not NULL */
} XtContainer;

struct XtBitmap {
    GArray *containers; /* by ascending key; none is empty */
};

static inline XtContainer *xt_bitmap_container(const XtBitmap *bitmap, guint index)
{
    return &g_array_index(bitmap->containers, XtContainer, index);
}

/* Finds the container, or inserts one that the caller must not leave empty. Valid until the next insertion. */
XtContainer *xt_bitmap_open_container(XtBitmap *bitmap, guint64 key);

static inline guint xt_run_length(XtRun run)
{
    return (guint)run.last - run.first + 1;
}

void xt_container_add(XtContainer *container, XtRun run);
void xt_container_add_all(XtContainer *container, const XtContainer *other);
void xt_container_remove_all(XtContainer *container, const XtContainer *other);
void xt_container_clear(XtContainer *container);

gboolean xt_container_contains(const XtContainer *container, guint16 value);
guint16 xt_container_maximum(const XtContainer *container);
/* The longest possible runs, ascending, whatever the container's kind. @cursor starts at 0. */
gboolean xt_container_next_run(const XtContainer *container, guint *cursor, XtRun *run);

/* Sets the bits of @run. Returns: how many were clear. */
guint xt_run_set_bits(XtRun run, guint64 words[XT_CONTAINER_WORDS]);
