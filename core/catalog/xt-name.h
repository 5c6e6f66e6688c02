/* xt-name.h: names of tables in catalogs, as users write them: parts joined by dots. A part in backquotes may hold any
 * character, with a backquote doubled. Everything fails with XT_ERROR_USAGE. */
#pragma once
#include "xt-catalog.h"

/* Returns: (transfer full): at least one part, and no empty one. */
GStrv xt_name_parse(const char *text, GError **error);
/* Returns: (transfer full): text that parses to @name. */
char *xt_name_print(const XtTableName *name);

/* Owns its parts. Start from `g_auto(XtOwnedName) owned = { 0 };`. */
typedef struct {
    XtTableName name;
} XtOwnedName;

/* @namespace (nullable) serves if @text has only one part. */
gboolean xt_name_init(XtOwnedName *owned, const char *text, const char *namespace, GError **error) XT_CHECKED;
/* The same for a pattern, in which {format} and {table} stand for text, and a part {namespace} for all its levels. */
gboolean xt_name_init_from_pattern(XtOwnedName *owned, const char *pattern, const char *const *namespace,
                                   const char *table, const char *format, GError **error) XT_CHECKED;
void xt_name_clear(XtOwnedName *owned);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtOwnedName, xt_name_clear)
