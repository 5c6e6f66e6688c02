#include "xt-digest-set.h"

/* The lowest byte of a digest picks its shard, so a slot can keep the marks in its place. Shards grow one at a time,
 * which keeps the peak of memory near the steady state. */
#define SHARDS 256
#define MARKS G_GUINT64_CONSTANT(0xff)

typedef struct {
    GMutex lock;
    XtDigest *slots; /* empty where there are no marks */
    gsize count, capacity;
} Shard;

struct XtDigestSet {
    Shard shards[SHARDS];
};

XtDigestSet *xt_digest_set_new(void)
{
    XtDigestSet *set = g_new0(XtDigestSet, 1);

    for (gsize i = 0; i < SHARDS; i++)
        g_mutex_init(&set->shards[i].lock);
    return set;
}

void xt_digest_set_free(XtDigestSet *set)
{
    for (gsize i = 0; set && i < SHARDS; i++) {
        g_mutex_clear(&set->shards[i].lock);
        g_free(set->shards[i].slots);
    }
    g_free(set);
}

/* Returns: the slot of @digest, or the empty one where it would go. */
static XtDigest *find_slot(const Shard *shard, XtDigest digest)
{
    gsize index = (gsize)((digest.high >> 32) * shard->capacity >> 32);

    for (;; index = index + 1 < shard->capacity ? index + 1 : 0) {
        XtDigest *slot = &shard->slots[index];

        if (!(slot->low & MARKS) || (slot->high == digest.high && (slot->low | MARKS) == (digest.low | MARKS)))
            return slot;
    }
}

static void grow(Shard *shard)
{
    g_autofree XtDigest *old = shard->slots;
    gsize old_capacity = shard->capacity;

    shard->capacity = MAX(old_capacity + old_capacity / 2, 8);
    shard->slots = g_new0(XtDigest, shard->capacity);
    for (gsize i = 0; i < old_capacity; i++)
        if (old[i].low & MARKS)
            *find_slot(shard, old[i]) = old[i];
}

static guint8 update(XtDigestSet *set, XtDigest digest, guint8 marks, gboolean insert)
{
    Shard *shard = &set->shards[digest.low & MARKS];
    guint8 before = 0;

    g_mutex_lock(&shard->lock);
    if (insert && shard->count * 5 >= shard->capacity * 4)
        grow(shard);
    if (shard->capacity > 0) {
        XtDigest *slot = find_slot(shard, digest);

        before = (guint8)(slot->low & MARKS);
        if (before || insert)
            *slot = (XtDigest){ digest.high, (digest.low & ~MARKS) | before | marks };
        shard->count += !before && insert;
    }
    g_mutex_unlock(&shard->lock);
    return before;
}

guint8 xt_digest_set_add(XtDigestSet *set, XtDigest digest, guint8 marks)
{
    return update(set, digest, marks, TRUE);
}

guint8 xt_digest_set_mark(XtDigestSet *set, XtDigest digest, guint8 marks)
{
    return update(set, digest, marks, FALSE);
}
