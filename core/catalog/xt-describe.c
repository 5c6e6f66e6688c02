#include "xt-describe.h"

#include "xt-location.h"
#include "xt-number.h"
#include "xt-properties.h"

/* Of a column's comment, in Hive's database and in Glue. */
#define MAX_COMMENT_BYTES 255
#define MAX_COUNT 1000000

gboolean xt_catalog_read_count(const XtCatalog *catalog, const char *key, gint64 *count, GError **error)
{
    const char *text = xt_properties_find(catalog->properties, key, NULL);

    return !text || xt_number_parse_between(xt_view_of(text), 1, MAX_COUNT, count) ||
           xt_fail(error, XT_ERROR_USAGE, "the catalog option %s must be a whole number from 1 to %d", key, MAX_COUNT);
}

const char *xt_catalog_entry_format(const XtCatalogEntry *entry)
{
    const char *type = g_hash_table_lookup(entry->parameters, XT_CATALOG_TYPE_KEY);

    return type ? type : g_hash_table_lookup(entry->parameters, XT_CATALOG_PROVIDER_KEY);
}

gboolean xt_catalog_entry_is_format(const XtCatalogEntry *entry, const char *format)
{
    const char *named = xt_catalog_entry_format(entry);

    return named && g_ascii_strcasecmp(named, format) == 0;
}

char *xt_catalog_entry_path(const XtCatalogEntry *entry)
{
    const char *path = g_hash_table_lookup(entry->serde_parameters, "path");

    return g_strdup(path && *path ? path : entry->location);
}

char *xt_catalog_location(const char *location)
{
    return g_strconcat(xt_location_is_local(xt_view_of(location)) ? "file:" : "", location, NULL);
}

static char *shorten_comment(const char *comment)
{
    char *line = g_utf8_make_valid(comment, -1);

    if (strlen(line) > MAX_COMMENT_BYTES)
        *g_utf8_find_prev_char(line, line + MAX_COMMENT_BYTES + 1) = '\0';
    for (char *c = line; *c; c++)
        *c = g_ascii_iscntrl(*c) ? ' ' : *c;
    return line;
}

XtCatalogColumn *xt_catalog_add_field(GPtrArray *columns, const XtField *field)
{
    g_autofree char *valid = g_utf8_make_valid(field->name, -1);
    g_autofree char *name = g_utf8_strdown(valid, -1);
    g_autofree char *type = xt_catalog_type(field);
    g_autofree char *comment = field->comment && *field->comment ? shorten_comment(field->comment) : NULL;

    for (guint i = 0; i < columns->len; i++)
        if (strcmp(((const XtCatalogColumn *)columns->pdata[i])->name, name) == 0)
            return NULL;
    return xt_catalog_entry_add_column(columns, name, type, comment);
}
