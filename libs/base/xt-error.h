/* xt-error.h: the one error domain. A code exists only where some caller branches on it. */
#pragma once
#include <glib.h>

G_BEGIN_DECLS

#define XT_API __attribute__((visibility("default")))
#define XT_CHECKED G_GNUC_WARN_UNUSED_RESULT

#define XT_ERROR (xt_error_quark())
XT_API GQuark xt_error_quark(void);

typedef enum {
    XT_ERROR_USAGE,           /* a wrong option or configuration */
    XT_ERROR_NOT_FOUND,       /* a file, folder or table is not there */
    XT_ERROR_IO,              /* the store failed; trying again may help */
    XT_ERROR_CORRUPT,         /* bytes break their format, or one of the limits in xt-limits.h */
    XT_ERROR_REFUSED,         /* valid input that cannot be handled exactly; trying again will not help */
    XT_ERROR_CONFLICT,        /* create-if-absent lost the race; nothing was published */
    XT_ERROR_OUTCOME_UNKNOWN, /* a publish may or may not have happened; look before trying again */
    XT_ERROR_REPLAN,          /* a shortcut does not hold for this commit; the core takes the long way */
    XT_ERROR_NO_PLUGIN,       /* a plugin is missing or will not load */
    XT_ERROR_CANCELLED,       /* the caller asked to stop */
    XT_ERROR_FORBIDDEN,       /* a location is outside those of xt_context_allow() */
} XtError;

/* Sets @error and evaluates to FALSE: `return xt_fail(error, XT_ERROR_CORRUPT, "block %u is cut short", n);` */
#define xt_fail(error, code, ...) (g_set_error((error), XT_ERROR, (code), __VA_ARGS__), xt_false())

/* A call, not a constant, so that compilers accept xt_fail() as a statement too. */
static inline gboolean xt_false(void)
{
    return FALSE;
}

static inline gboolean xt_error_is(const GError *error, XtError code)
{
    return g_error_matches(error, XT_ERROR, (gint)code);
}

/* Gives an error that has the code @from the code @to. Returns: FALSE */
static inline gboolean xt_error_recode(GError **error, XtError from, XtError to)
{
    if (error && xt_error_is(*error, from))
        (*error)->code = (gint)to;
    return FALSE;
}

G_END_DECLS
