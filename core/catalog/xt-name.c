#include "xt-name.h"

#define NAMESPACE_PART "{namespace}"

/* Returns: the text after the part, or NULL if its quote is not closed. */
static const char *read_part(const char *text, GString *part)
{
    if (*text != '`') {
        g_string_append_len(part, text, (gssize)strcspn(text, "."));
        return text + part->len;
    }
    for (text++; *text; text++) {
        if (*text == '`' && *++text != '`')
            return text;
        g_string_append_c(part, *text);
    }
    return NULL;
}

GStrv xt_name_parse(const char *text, GError **error)
{
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();

    for (const char *rest = text;; rest++) {
        g_autoptr(GString) part = g_string_new(NULL);

        if (!(rest = read_part(rest, part)) || part->len == 0 || (*rest && *rest != '.')) {
            xt_fail(error, XT_ERROR_USAGE, "\"%s\" is not a name such as db.t or db.`a.b`", text);
            return NULL;
        }
        g_strv_builder_add(parts, part->str);
        if (!*rest)
            return g_strv_builder_end(parts);
    }
}

static void put_part(GString *out, const char *part)
{
    g_autoptr(GString) quoted = g_string_new(part);

    if (!strpbrk(part, ".`") && strcmp(part, "*") != 0) {
        g_string_append(out, part);
        return;
    }
    g_string_replace(quoted, "`", "``", 0);
    g_string_append_printf(out, "`%s`", quoted->str);
}

char *xt_name_print(const XtTableName *name)
{
    GString *out = g_string_new(NULL);

    for (const char *const *level = name->levels; *level; level++) {
        put_part(out, *level);
        g_string_append_c(out, '.');
    }
    put_part(out, name->table);
    return g_string_free(out, FALSE);
}

/* Takes @parts. */
static gboolean adopt(XtOwnedName *owned, GStrv parts, const char *const *namespace, const char *text, GError **error)
{
    guint last = g_strv_length(parts) - 1;

    owned->name.table = g_steal_pointer(&parts[last]);
    owned->name.levels = (const char *const *)parts;
    if (last > 0)
        return TRUE;
    if (!namespace)
        return xt_fail(error, XT_ERROR_USAGE, "\"%s\" names no database; write it as db.%s, or pass --namespace", text,
                       text);
    owned->name.levels = (const char *const *)g_strdupv((GStrv) namespace);
    g_free((gpointer)parts);
    return TRUE;
}

gboolean xt_name_init(XtOwnedName *owned, const char *text, const char *namespace, GError **error)
{
    g_auto(GStrv) levels = NULL;
    GStrv parts;

    if ((namespace && !(levels = xt_name_parse(namespace, error))) || !(parts = xt_name_parse(text, error)))
        return FALSE;
    return adopt(owned, parts, (const char *const *)levels, text, error);
}

/* In one pass, so that a table called {format} stays so. */
static gboolean fill_in(GString *out, const char *part, const char *table, const char *format, GError **error)
{
    while (*part) {
        gboolean is_table = g_str_has_prefix(part, "{table}");

        if (is_table || g_str_has_prefix(part, "{format}")) {
            g_string_append(out, is_table ? table : format);
            part = strchr(part, '}') + 1;
        } else if (*part == '{') {
            return xt_fail(error, XT_ERROR_USAGE,
                           "\"%s\" is not {table} or {format}, nor " NAMESPACE_PART " between dots", part);
        } else {
            g_string_append_c(out, *part++);
        }
    }
    return TRUE;
}

gboolean xt_name_init_from_pattern(XtOwnedName *owned, const char *pattern, const char *const *namespace,
                                   const char *table, const char *format, GError **error)
{
    g_auto(GStrv) parts = xt_name_parse(pattern, error);
    g_autoptr(GStrvBuilder) filled = g_strv_builder_new();
    g_autofree char *lower = g_ascii_strdown(format, -1);

    for (char **part = parts; part && *part; part++) {
        g_autoptr(GString) text = g_string_new(NULL);

        if (strcmp(*part, NAMESPACE_PART) == 0 && part[1]) {
            if (!namespace)
                return xt_fail(error, XT_ERROR_USAGE, "the table has no " NAMESPACE_PART "; pass --namespace");
            g_strv_builder_addv(filled, (const char **)namespace);
        } else if (fill_in(text, *part, table, lower, error)) {
            g_strv_builder_add(filled, text->str);
        } else {
            return FALSE;
        }
    }
    return parts && adopt(owned, g_strv_builder_end(filled), namespace, pattern, error);
}

void xt_name_clear(XtOwnedName *owned)
{
    g_strfreev((GStrv)owned->name.levels);
    g_free((char *)owned->name.table);
    *owned = (XtOwnedName){ 0 };
}
