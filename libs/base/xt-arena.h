/* xt-arena.h: many small allocations that are freed together. One thread at a time.
 * Start from `g_auto(XtArena) arena = { 0 };`. */
#pragma once
#include "xt-error.h"
#include "xt-view.h"

typedef struct XtArenaChunk XtArenaChunk;

typedef struct {
    guint8 *next;
    gsize left;
    gsize size; /* of all chunks, for callers that bound their memory */
    XtArenaChunk *chunks;
} XtArena;

XT_API gpointer xt_arena_alloc_slow(XtArena *arena, gsize size);
/* Zeroed room for @count items. */
XT_API gpointer xt_arena_alloc0(XtArena *arena, gsize count, gsize size);
/* Frees everything; the arena may be used again. */
XT_API void xt_arena_clear(XtArena *arena);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtArena, xt_arena_clear)

#define xt_arena_new0(arena, Type, count) ((Type *)xt_arena_alloc0((arena), (count), sizeof(Type)))

/* Uninitialised, aligned to 8 bytes, never NULL. */
static inline gpointer xt_arena_alloc(XtArena *arena, gsize size)
{
    gsize padded = (size + 7) & ~(gsize)7;
    gpointer block = arena->next;

    if (G_UNLIKELY(size >= arena->left))
        return xt_arena_alloc_slow(arena, size);
    arena->next += padded;
    arena->left -= padded;
    return block;
}

/* The copy is followed by a NUL that is not counted, so `.text` is a C string. */
static inline XtView xt_arena_copy(XtArena *arena, XtView view)
{
    guint8 *copy = xt_arena_alloc(arena, view.len + 1);

    if (view.len)
        memcpy(copy, view.data, view.len);
    copy[view.len] = '\0';
    return xt_view(copy, view.len);
}
