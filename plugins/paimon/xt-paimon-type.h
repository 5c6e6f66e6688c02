/* xt-paimon-type.h: Paimon's primitive types, which schemas spell as SQL. */
#pragma once
#include "xt-value.h"

typedef struct {
    XtType type;
    gint32 size;     /* the length of a string or binary, or the fraction digits of a time or timestamp */
    gboolean padded; /* CHAR or BINARY */
    gboolean required;
} XtPaimonType;

/* Reads such as "VARCHAR(8) NOT NULL". Returns: FALSE for a type that the model lacks, such as VARIANT. */
XT_CHECKED gboolean xt_paimon_type_parse(const char *text, XtPaimonType *out);
/* Whether a value written as @from reads as the same value under @to. Otherwise Paimon casts it. */
gboolean xt_paimon_type_keeps(const XtPaimonType *from, const XtPaimonType *to);
