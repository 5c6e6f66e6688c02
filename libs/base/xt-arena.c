#include "xt-arena.h"

#define SMALLEST_CHUNK ((gsize)2 << 10)
/* Below malloc's threshold for mmap, so that chunks are reused without page faults. */
#define LARGEST_CHUNK ((gsize)96 << 10)

struct XtArenaChunk {
    XtArenaChunk *previous;
    guint64 room[];
};

static gpointer add_chunk(XtArena *arena, gsize size)
{
    XtArenaChunk *chunk = g_malloc(sizeof *chunk + size);

    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    arena->size += size;
    return chunk->room;
}

gpointer xt_arena_alloc_slow(XtArena *arena, gsize size)
{
    gsize chunk_size = CLAMP(arena->size, SMALLEST_CHUNK, LARGEST_CHUNK);
    guint8 *block;

    g_assert(size < G_MAXSIZE / 2);
    size = (size + 7) & ~(gsize)7;
    if (size > chunk_size / 4)
        return add_chunk(arena, size);
    block = add_chunk(arena, chunk_size);
    arena->next = block + size;
    arena->left = chunk_size - size;
    return block;
}

gpointer xt_arena_alloc0(XtArena *arena, gsize count, gsize size)
{
    gsize total;

    if (!g_size_checked_mul(&total, count, size))
        g_error("an allocation of %zu items of %zu bytes overflows", count, size);
    return memset(xt_arena_alloc(arena, total), 0, total);
}

void xt_arena_clear(XtArena *arena)
{
    while (arena->chunks) {
        XtArenaChunk *chunk = arena->chunks;

        arena->chunks = chunk->previous;
        g_free(chunk);
    }
    *arena = (XtArena){ 0 };
}
