/* xt-paimon-layout.h: how the files written under one schema read under another. Immutable. */
#pragma once
#include "xt-key-merge.h"
#include "xt-paimon-rules.h"

/* The columns of XtPaimonLayout.query that follow the key. The sequence fields come last. */
enum {
    XT_PAIMON_QUERY_SEQUENCE,
    XT_PAIMON_QUERY_KIND,
    XT_PAIMON_QUERY_FIELDS,
};

typedef struct {
    const XtPaimonSchema *written;
    const XtField **now; /* for each top-level field of @written: what it is in the table, or NULL */
    GArray *absent;      /* of gint: the table's columns that these files lack */
    char *cast;          /* describes a column whose values Paimon converts as it reads them, or NULL */
    char *clash;         /* a name of these files that another field has or had too, or NULL */
    const char *instant; /* a timestamp with a zone that these files hold, or NULL */
    XtRowQuery query;    /* in a primary-key table: what decides a merge */
} XtPaimonLayout;

/* @fields: those of @current, with their history. Borrows all arguments. */
XtPaimonLayout *xt_paimon_layout_new(const XtPaimonSchema *written, const XtPaimonSchema *current,
                                     const XtSchema *fields, const XtPaimonRules *rules, GError **error);
void xt_paimon_layout_free(XtPaimonLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtPaimonLayout, xt_paimon_layout_free)
