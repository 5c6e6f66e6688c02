#include "xt-catalog.h"

static GHashTable *text_table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void column_free(gpointer data)
{
    XtCatalogColumn *column = data;

    g_free(column->name);
    g_free(column->type);
    g_free(column->comment);
    g_clear_pointer(&column->parameters, g_hash_table_unref);
    g_free(column);
}

XtCatalogEntry *xt_catalog_entry_new(void)
{
    XtCatalogEntry *entry = g_new0(XtCatalogEntry, 1);

    entry->parameters = text_table_new();
    entry->serde_parameters = text_table_new();
    entry->storage = text_table_new();
    entry->columns = g_ptr_array_new_with_free_func(column_free);
    entry->partition_keys = g_ptr_array_new_with_free_func(column_free);
    return entry;
}

XtCatalogColumn *xt_catalog_entry_add_column(GPtrArray *columns, const char *name, const char *type,
                                             const char *comment)
{
    XtCatalogColumn *column = g_new(XtCatalogColumn, 1);

    *column = (XtCatalogColumn){ g_strdup(name), g_strdup(type), g_strdup(comment) };
    g_ptr_array_add(columns, column);
    return column;
}

void xt_catalog_entry_free(XtCatalogEntry *entry)
{
    if (!entry)
        return;
    if (entry->free_native)
        entry->free_native(entry->native);
    g_hash_table_unref(entry->parameters);
    g_hash_table_unref(entry->serde_parameters);
    g_hash_table_unref(entry->storage);
    g_ptr_array_unref(entry->columns);
    g_ptr_array_unref(entry->partition_keys);
    g_free(entry->location);
    g_free(entry->input_format);
    g_free(entry->output_format);
    g_free(entry->serde);
    g_free(entry);
}

/* Hive's notation has no quoting, so a member's name keeps only what Spark's parser takes for a word. */
static void put_member_name(XtBuffer *out, const char *name)
{
    if (!g_ascii_isalpha(*name) && *name != '_')
        xt_buffer_put_byte(out, '_');
    for (const char *c = name; *c; c++)
        xt_buffer_put_byte(out, g_ascii_isalnum(*c) ? (guint8)*c : '_');
}

static void put_type(XtBuffer *out, const XtField *field)
{
    static const char *const names[] = {
        [XT_TYPE_BOOLEAN] = "boolean", [XT_TYPE_BYTE] = "tinyint",        [XT_TYPE_SHORT] = "smallint",
        [XT_TYPE_INT] = "int",         [XT_TYPE_LONG] = "bigint",         [XT_TYPE_FLOAT] = "float",
        [XT_TYPE_DOUBLE] = "double",   [XT_TYPE_DECIMAL] = "decimal",     [XT_TYPE_DATE] = "date",
        [XT_TYPE_TIME] = "string",     [XT_TYPE_TIMESTAMP] = "timestamp", [XT_TYPE_STRING] = "string",
        [XT_TYPE_BINARY] = "binary",   [XT_TYPE_FIXED] = "binary",        [XT_TYPE_UUID] = "string",
        [XT_TYPE_STRUCT] = "struct",   [XT_TYPE_LIST] = "array",          [XT_TYPE_MAP] = "map",
    };

    xt_buffer_put_text(out, names[field->type.kind]);
    if (field->type.kind == XT_TYPE_DECIMAL)
        xt_buffer_printf(out, "(%d,%d)", field->type.precision, field->type.scale);
    if (xt_type_holds(&field->type) != XT_HOLDS_CHILDREN)
        return;
    xt_buffer_put_byte(out, '<');
    for (guint i = 0; i < field->child_count; i++) {
        if (i > 0)
            xt_buffer_put_byte(out, ',');
        if (field->type.kind == XT_TYPE_STRUCT) {
            put_member_name(out, field->children[i]->name);
            xt_buffer_put_byte(out, ':');
        }
        put_type(out, field->children[i]);
    }
    xt_buffer_put_byte(out, '>');
}

char *xt_catalog_type(const XtField *field)
{
    g_auto(XtBuffer) out = { 0 };

    put_type(&out, field);
    return xt_buffer_steal_text(&out);
}
