/* xt-recode.h: for a failure that means something else to the caller's caller. */
#pragma once
#include "xt-error.h"

/* Gives an error that has the code @from the code @to. Returns: FALSE */
static inline gboolean xt_error_recode(GError **error, XtError from, XtError to)
{
    if (error && xt_error_is(*error, from))
        (*error)->code = (gint)to;
    return FALSE;
}
