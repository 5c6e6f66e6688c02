#include "xt-paimon-folders.h"

#include "xt-calendar.h"
#include "xt-escape.h"
#include "xt-number.h"
#include "xt-paimon-row.h"
#include "xt-utf8.h"

#define DEFAULT_PARTITION "__DEFAULT_PARTITION__"

struct XtPaimonFolders {
    XtJob *job;
    const char *root;
    const XtPaimonSchema *schema;
    XtPaimonSpelling spelling; /* the one that the options ask for */
    GMutex lock;
    GHashTable *partitions; /* by row */
    XtArena arena;
};

/* As Java's Character.isWhitespace() has it, which leaves out the spaces that do not break. */
static gboolean is_blank(XtView text)
{
    while (text.len) {
        gunichar c;
        gsize len = xt_utf8_decode(text, &c);

        if (len == 0 || c == 0xa0 || c == 0x2007 || c == 0x202f)
            return FALSE;
        if (!g_unichar_isspace(c) && c != '\v' && (c < 0x1c || c > 0x1f))
            return FALSE;
        text = xt_view_slice(text, len, text.len - len);
    }
    return TRUE;
}

static void put_timestamp(XtBuffer *out, const XtPaimonType *type, gint64 micros, XtPaimonSpelling spelling)
{
    gint64 fraction = xt_floor_mod(micros, XT_MICROS_PER_SECOND);

    if (spelling == XT_PAIMON_SPELLING_CAST) {
        xt_calendar_put_timestamp(out, micros, ' ', type->size, FALSE);
    } else if (spelling == XT_PAIMON_SPELLING_PYTHON) {
        xt_calendar_put_timestamp(out, micros, ' ', fraction ? 6 : 0, FALSE);
        xt_buffer_put_text(out, type->type.zoned ? "+00:00" : "");
    } else {
        xt_calendar_put_timestamp(out, micros, 'T', fraction % XT_MICROS_PER_MILLI ? 6 : fraction ? 3 : 0, FALSE);
        if (micros % XT_MICROS_PER_MINUTE == 0)
            out->len -= strlen(":00");
    }
}

static void put_time(XtBuffer *out, const XtPaimonType *type, gint64 micros, XtPaimonSpelling spelling)
{
    if (spelling == XT_PAIMON_SPELLING_LEGACY) {
        xt_number_put_int64(out, micros / XT_MICROS_PER_MILLI);
    } else if (spelling == XT_PAIMON_SPELLING_PYTHON) {
        xt_calendar_put_time(out, micros, micros % XT_MICROS_PER_SECOND ? 6 : 0);
    } else {
        gint64 millis = micros % XT_MICROS_PER_SECOND / XT_MICROS_PER_MILLI;
        int digits = millis % 10 ? 3 : millis % 100 ? 2 : 1;

        xt_calendar_put_time(out, micros, MIN(digits, type->size));
    }
}

static void put_value(XtBuffer *out, const XtPaimonType *type, const XtValue *value, XtPaimonSpelling spelling)
{
    XtTypeKind kind = type->type.kind;

    if (kind == XT_TYPE_TIMESTAMP)
        put_timestamp(out, type, value->integer, spelling);
    else if (kind == XT_TYPE_TIME)
        put_time(out, type, value->integer, spelling);
    else if (kind == XT_TYPE_DATE && spelling == XT_PAIMON_SPELLING_LEGACY)
        xt_number_put_int64(out, value->integer);
    else if (kind == XT_TYPE_BOOLEAN && spelling == XT_PAIMON_SPELLING_PYTHON)
        xt_buffer_put_text(out, value->integer ? "True" : "False");
    else if (kind == XT_TYPE_BINARY)
        xt_buffer_put_view(out, value->bytes);
    else
        xt_value_format(&type->type, value, out);
}

/* Hive's escapes, and one more. */
static void put_escaped(XtBuffer *out, XtView text, XtPaimonSpelling spelling)
{
    if (spelling == XT_PAIMON_SPELLING_PYTHON) {
        xt_buffer_put_view(out, text);
        return;
    }
    for (const char *brace; text.len && (brace = memchr(text.text, '}', text.len));) {
        gsize before = (gsize)(brace - text.text);

        xt_escape_hive(out, xt_view_slice(text, 0, before));
        xt_buffer_put_text(out, "%7D");
        text = xt_view_slice(text, before + 1, text.len - before - 1);
    }
    xt_escape_hive(out, text);
}

void xt_paimon_put_folder(XtBuffer *out, const XtPaimonSchema *schema, const XtNullable *values,
                          XtPaimonSpelling spelling)
{
    XtView default_name = xt_view_of(xt_paimon_schema_option(schema, "partition.default-name", DEFAULT_PARTITION));
    g_auto(XtBuffer) text = { 0 };

    for (guint i = 0; i < schema->partition.count; i++) {
        text.len = 0;
        if (!values[i].is_null)
            put_value(&text, schema->partition.types[i], &values[i].value, spelling);
        put_escaped(out, xt_view_of(schema->partition.fields[i]->name), spelling);
        xt_buffer_put_byte(out, '=');
        put_escaped(out, is_blank(xt_buffer_view(&text)) ? default_name : xt_buffer_view(&text), spelling);
        xt_buffer_put_byte(out, '/');
    }
}

XtPaimonFolders *xt_paimon_folders_new(XtJob *job, const char *root, const XtPaimonSchema *schema)
{
    XtPaimonFolders *folders = g_new0(XtPaimonFolders, 1);
    gboolean cast = g_ascii_strcasecmp(xt_paimon_schema_option(schema, "partition.legacy-name", ""), "false") == 0;

    folders->job = job;
    folders->root = root;
    folders->schema = schema;
    folders->spelling = cast ? XT_PAIMON_SPELLING_CAST : XT_PAIMON_SPELLING_LEGACY;
    folders->partitions = g_hash_table_new(xt_view_key_hash, xt_view_key_equal);
    g_mutex_init(&folders->lock);
    return folders;
}

void xt_paimon_folders_free(XtPaimonFolders *folders)
{
    g_hash_table_unref(folders->partitions);
    g_mutex_clear(&folders->lock);
    xt_arena_clear(&folders->arena);
    g_free(folders);
}

/* Whether a writer may have spelled some value in a way that we cannot repeat: in its own time zone, or with the
 * digits of its own Java version. */
static gboolean is_doubtful(const XtPaimonFolders *folders)
{
    for (guint i = 0; i < folders->schema->partition.count; i++) {
        const XtType *type = &folders->schema->partition.types[i]->type;

        if (xt_type_holds(type) == XT_HOLDS_REAL || type->kind == XT_TYPE_BINARY ||
            (type->kind == XT_TYPE_TIMESTAMP && folders->schema->partition.types[i]->size > 6) ||
            (type->zoned && folders->spelling == XT_PAIMON_SPELLING_CAST))
            return TRUE;
    }
    return FALSE;
}

/* Returns: (transfer full): the location of the partition's folder in each distinct spelling, the expected one first.
 */
static GPtrArray *spell_folders(const XtPaimonFolders *folders, const XtNullable *values, GError **error)
{
    const char *data_folder = xt_paimon_schema_option(folders->schema, "data-file.path-directory", "");
    g_autoptr(GPtrArray) spelled = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < XT_PAIMON_SPELLINGS; i++) {
        g_auto(XtBuffer) path = { 0 };
        g_auto(XtBuffer) location = { 0 };

        xt_buffer_printf(&path, "%s/", *data_folder ? data_folder : ".");
        xt_paimon_put_folder(&path, folders->schema, values, (folders->spelling + i) % XT_PAIMON_SPELLINGS);
        if (!xt_location_resolve(&location, folders->root, xt_buffer_view(&path), i == 0 ? error : NULL)) {
            if (i == 0)
                return NULL;
        } else if (i == 0 || xt_location_below(xt_buffer_view(&location), xt_view_of(folders->root), NULL)) {
            xt_names_add(spelled, xt_buffer_text(&location));
        }
    }
    return g_steal_pointer(&spelled);
}

/* Keeps the folders that hold anything. */
static gboolean keep_existing(XtJob *job, GPtrArray *locations, GError **error)
{
    for (guint i = locations->len; i-- > 0;) {
        g_autoptr(XtListing) listing = xt_io_list(job, locations->pdata[i], NULL, XT_LIST_NAMES, error);

        if (!listing)
            return FALSE;
        if (listing->count == 0)
            g_ptr_array_remove_index(locations, i);
    }
    return TRUE;
}

static const XtPaimonPartition *remember(XtPaimonFolders *folders, XtView row, const XtNullable *values,
                                         const char *expected, const GPtrArray *locations)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&folders->lock);
    const XtPaimonColumns *columns = &folders->schema->partition;
    XtPaimonPartition *partition = xt_arena_new0(&folders->arena, XtPaimonPartition, 1);

    partition->row = xt_arena_copy(&folders->arena, row);
    partition->values = xt_arena_new0(&folders->arena, XtNullable, columns->count);
    for (guint i = 0; i < columns->count; i++) {
        partition->values[i].is_null = values[i].is_null;
        if (!values[i].is_null)
            partition->values[i].value = xt_value_copy(&columns->types[i]->type, &values[i].value, &folders->arena);
    }
    for (guint i = 0; i < locations->len; i++)
        partition->folders[i] = xt_arena_copy(&folders->arena, xt_view_of(locations->pdata[i])).text;
    partition->folder_count = locations->len;
    partition->certain = locations->len == 1 && !is_doubtful(folders);
    if (!partition->certain)
        partition->expected = xt_arena_copy(&folders->arena, xt_view_of(expected)).text;
    g_hash_table_replace(folders->partitions, &partition->row, partition);
    return partition;
}

const XtPaimonPartition *xt_paimon_folders_partition(XtPaimonFolders *folders, XtView row, GError **error)
{
    const XtPaimonColumns *columns = &folders->schema->partition;
    const XtPaimonPartition *partition;
    g_autofree XtNullable *values = NULL;
    g_autoptr(GPtrArray) locations = NULL;
    g_autofree char *expected = NULL;

    g_mutex_lock(&folders->lock);
    partition = g_hash_table_lookup(folders->partitions, &row);
    g_mutex_unlock(&folders->lock);
    if (partition)
        return partition;
    values = g_new0(XtNullable, columns->count + 1);
    if (!xt_paimon_row_read(row, columns->types, columns->count, values)) {
        xt_fail(error, XT_ERROR_CORRUPT, "a manifest of %s holds a partition that does not fit the partition keys",
                folders->root);
        return NULL;
    }
    locations = spell_folders(folders, values, error);
    if (!locations)
        return NULL;
    expected = g_strdup(locations->pdata[0]);
    if (locations->len > 1 && !keep_existing(folders->job, locations, error))
        return NULL;
    return remember(folders, row, values, expected, locations);
}

gboolean xt_paimon_folders_locate(const XtPaimonFolders *folders, const XtPaimonPartition *partition, gint64 bucket,
                                  XtView name, XtBuffer *location, GError **error)
{
    if (name.len == 0 || memchr(name.text, '/', name.len) || memchr(name.text, '\0', name.len) ||
        xt_view_is(name, ".") || xt_view_is(name, ".."))
        return xt_fail(error, XT_ERROR_CORRUPT, "a manifest of %s lists \"%.*s\", which is no name of a file",
                       folders->root, XT_VIEW_ARGS(name));
    for (guint i = 0; i < partition->folder_count; i++) {
        gboolean exists = partition->certain;

        location->len = 0;
        xt_buffer_put_text(location, partition->folders[i]);
        xt_buffer_put_text(location, "/bucket-");
        xt_number_put_int64(location, bucket);
        xt_buffer_put_byte(location, '/');
        xt_buffer_put_view(location, name);
        if (!exists && !xt_io_exists(folders->job, xt_buffer_text(location), &exists, error))
            return FALSE;
        if (exists)
            return TRUE;
    }
    return xt_fail(error, XT_ERROR_NOT_FOUND,
                   "the file %.*s is not in %s/bucket-%" G_GINT64_FORMAT
                   ": it was deleted, or its writer spells that folder in another way, such as in its own time zone",
                   XT_VIEW_ARGS(name), partition->expected, bucket);
}
