#include "xt-spelling.h"

#include <string.h>

/* Longer than any known name by more than any distance that matters. */
#define MAX_LETTERS 48

typedef struct {
    char letters[MAX_LETTERS + 1];
    gsize len;
} Word;

static Word fold(const char *name)
{
    Word word = { 0 };

    for (; *name && word.len < MAX_LETTERS; name++) {
        if (!strchr("-_ ", *name))
            word.letters[word.len++] = g_ascii_tolower(*name);
    }
    return word;
}

/* Letters to add, drop, change or swap. */
static gsize edit_distance(const Word *a, const Word *b)
{
    guint8 cost[MAX_LETTERS + 1][MAX_LETTERS + 1] = { 0 };

    for (gsize i = 0; i <= a->len; i++) {
        for (gsize j = 0; j <= b->len; j++) {
            int best = (int)(i + j);

            if (i && j) {
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN(best, cost[i - 1][j - 1] + (a->letters[i - 1] != b->letters[j - 1]));
            }
            if (i > 1 && j > 1 && a->letters[i - 1] == b->letters[j - 2] && a->letters[i - 2] == b->letters[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (guint8)best;
        }
    }
    return cost[a->len][b->len];
}

static XtLikeness likeness_of(const Word *typed, const Word *known, gsize distance)
{
    /* One letter turns a short name into another word: "stats" and "status", "mode" and "model". */
    gsize slips = known->len >= 10 ? 2 : known->len >= 6;

    if (distance == 0)
        return XT_LIKENESS_SAME;
    if (distance <= slips)
        return XT_LIKENESS_NEAR_MISS;
    if (distance <= known->len / 3 || (typed->len >= 4 && strstr(known->letters, typed->letters)))
        return XT_LIKENESS_SIMILAR;
    return XT_LIKENESS_NONE;
}

gboolean xt_spelling_same(const char *a, const char *b)
{
    Word first = fold(a), second = fold(b);

    return g_str_equal(first.letters, second.letters);
}

void xt_spelling_try(XtGuess *guess, const char *known, const char *answer)
{
    Word typed = fold(guess->typed), word = fold(known);
    gsize distance = edit_distance(&typed, &word);
    XtLikeness likeness = likeness_of(&typed, &word, distance);

    if (likeness == XT_LIKENESS_NONE || likeness < guess->likeness)
        return;
    if (likeness == guess->likeness && distance >= guess->distance)
        return;
    guess->answer = answer;
    guess->likeness = likeness;
    guess->distance = distance;
}
