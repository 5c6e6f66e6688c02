/* xt-spelling.h: how close a typed name is to a known one. Case, dashes, underscores and spaces never count. */
#pragma once
#include <glib.h>

typedef enum {
    XT_LIKENESS_NONE,
    XT_LIKENESS_SIMILAR,   /* worth a suggestion */
    XT_LIKENESS_NEAR_MISS, /* too close to be a word of its own */
    XT_LIKENESS_SAME,
} XtLikeness;

/* The best match so far. Start from `XtGuess guess = { .typed = name };`. */
typedef struct {
    const char *typed;
    const char *answer; /* NULL while nothing is similar */
    XtLikeness likeness;
    gsize distance;
} XtGuess;

gboolean xt_spelling_same(const char *a, const char *b);
/* Compares the typed name with @known, and makes @answer the answer if that is the best match so far. */
void xt_spelling_try(XtGuess *guess, const char *known, const char *answer);
