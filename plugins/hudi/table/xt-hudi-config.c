#include "xt-hudi-config.h"

#include "xt-compress.h"
#include "xt-encoding.h"
#include "xt-location.h"
#include "xt-number.h"
#include "xt-utf8.h"

#define NEWEST_VERSION 9
#define FIRST_VERSION_WITH_CHECKSUM 4
#define FIRST_VERSION_WITH_LAYOUT_2 8
#define FIRST_LOW_SURROGATE 0xdc00

static gboolean is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\f';
}

static gboolean ends_line(char byte)
{
    return byte == '\n' || byte == '\r';
}

/* Joins the lines that a backslash continues, and drops the blanks that start them. A comment becomes empty. */
static void read_logical_line(XtView text, gsize *at, XtBuffer *line)
{
    gboolean continued = TRUE;

    line->len = 0;
    while (continued) {
        gsize start, backslashes = 0;

        while (*at < text.len && is_blank(text.text[*at]))
            ++*at;
        for (start = *at; *at < text.len && !ends_line(text.text[*at]); ++*at)
            backslashes = text.text[*at] == '\\' ? backslashes + 1 : 0;
        if (line->len == 0 && start < *at && (text.text[start] == '#' || text.text[start] == '!'))
            return;
        continued = backslashes % 2 == 1;
        xt_buffer_put(line, text.data + start, *at - start - (continued ? 1 : 0));
        if (*at + 1 < text.len && text.text[*at] == '\r' && text.text[*at + 1] == '\n')
            ++*at;
        *at = MIN(*at + 1, text.len);
    }
}

/* Returns: the value of a \uXXXX at @at, or -1. */
static gint32 peek_code_unit(XtView text, gsize at)
{
    int high, low;

    if (text.len - at < 6 || text.text[at] != '\\' || text.text[at + 1] != 'u')
        return -1;
    high = xt_hex_byte(text.text + at + 2);
    low = xt_hex_byte(text.text + at + 4);
    return high < 0 || low < 0 ? -1 : high << 8 | low;
}

/* Returns: the character at *@at, which it moves past; 0 if it is NUL or a malformed escape. */
static gunichar read_character(XtView text, gsize *at)
{
    static const char letters[] = "tnrf", controls[] = "\t\n\r\f";
    gint32 unit = peek_code_unit(text, *at), low;
    const char *letter;

    if (unit >= 0) {
        *at += 6;
        if (!xt_is_surrogate((gunichar)unit))
            return (gunichar)unit;
        low = peek_code_unit(text, *at);
        if (unit >= FIRST_LOW_SURROGATE || low < FIRST_LOW_SURROGATE || low > XT_LAST_SURROGATE)
            return 0;
        *at += 6;
        return (gunichar)(0x10000 + ((unit - XT_FIRST_SURROGATE) << 10) + (low - FIRST_LOW_SURROGATE));
    }
    if (text.text[*at] != '\\' || *at + 1 == text.len)
        return text.data[(*at)++]; /* the file is in Latin-1 */
    *at += 2;
    letter = strchr(letters, text.text[*at - 1]);
    if (letter)
        return (gunichar)controls[letter - letters];
    return text.text[*at - 1] == 'u' ? 0 : text.data[*at - 1];
}

static gboolean add_line(GHashTable *values, XtView line, GError **error)
{
    g_auto(XtBuffer) key = { 0 };
    g_auto(XtBuffer) value = { 0 };
    XtBuffer *out = &key;

    for (gsize at = 0; at < line.len;) {
        gunichar character;

        if (out == &key && (is_blank(line.text[at]) || line.text[at] == '=' || line.text[at] == ':')) {
            gboolean separated = FALSE;

            for (; at < line.len; at++) {
                if (!separated && (line.text[at] == '=' || line.text[at] == ':'))
                    separated = TRUE;
                else if (!is_blank(line.text[at]))
                    break;
            }
            out = &value;
            continue;
        }
        if (!(character = read_character(line, &at)))
            return xt_fail(error, XT_ERROR_CORRUPT, "a line holds a NUL or a malformed \\u escape");
        xt_utf8_put(out, character);
    }
    g_hash_table_insert(values, xt_buffer_steal_text(&key), xt_buffer_steal_text(&value));
    return TRUE;
}

static gboolean read_number(const XtHudiConfig *config, const char *key, gint64 *number, GError **error)
{
    const char *text = xt_hudi_config_get(config, key, NULL);

    if (text && !xt_number_parse_between(xt_view_of(text), 0, G_MAXINT64, number))
        return xt_fail(error, XT_ERROR_CORRUPT, "%s is \"%s\", not a number", key, text);
    return TRUE;
}

static gboolean check_whole(const XtHudiConfig *config, GError **error)
{
    const char *name = xt_hudi_config_get(config, "hoodie.table.name", NULL);
    gint64 checksum = -1;

    if (!name)
        return xt_fail(error, XT_ERROR_CORRUPT, "hoodie.table.name is missing, so the file is cut short or damaged");
    if (!read_number(config, "hoodie.table.checksum", &checksum, error))
        return FALSE;
    if (checksum >= 0 &&
        checksum != xt_hudi_config_checksum(xt_hudi_config_get(config, "hoodie.database.name", NULL), name))
        return xt_fail(error, XT_ERROR_CORRUPT, "hoodie.table.checksum does not match the table's name");
    return TRUE;
}

static gboolean read_versions(XtHudiConfig *config, GError **error)
{
    const char *timeline = xt_hudi_config_get(config, "hoodie.timeline.path", "timeline");

    if (!read_number(config, "hoodie.table.version", &config->version, error))
        return FALSE;
    config->layout = config->version >= FIRST_VERSION_WITH_LAYOUT_2 ? 2 : 1;
    if (!read_number(config, "hoodie.timeline.layout.version", &config->layout, error))
        return FALSE;
    if (config->version > NEWEST_VERSION || config->layout > 2)
        return xt_fail(error, XT_ERROR_REFUSED,
                       "table version %" G_GINT64_FORMAT " with timeline layout %" G_GINT64_FORMAT
                       " is too new; have Hudi write version %d or older (hoodie.write.table.version)",
                       config->version, config->layout, NEWEST_VERSION);
    if (strstr(timeline, "..") || timeline[0] == '/')
        return xt_fail(error, XT_ERROR_CORRUPT, "hoodie.timeline.path \"%s\" leaves " XT_HUDI_FOLDER, timeline);
    config->timeline = config->layout == 2 ? g_strconcat(XT_HUDI_FOLDER "/", timeline, NULL) : g_strdup(XT_HUDI_FOLDER);
    return TRUE;
}

GHashTable *xt_hudi_properties_parse(XtView text, GError **error)
{
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(XtBuffer) line = { 0 };

    for (gsize at = 0; at < text.len;) {
        read_logical_line(text, &at, &line);
        if (line.len && !add_line(values, xt_buffer_view(&line), error))
            return NULL;
    }
    return g_steal_pointer(&values);
}

XtHudiConfig *xt_hudi_config_parse(XtView text, GError **error)
{
    g_autoptr(XtHudiConfig) config = g_new0(XtHudiConfig, 1);
    const char *type;

    if (!(config->values = xt_hudi_properties_parse(text, error)) || !check_whole(config, error) ||
        !read_versions(config, error))
        return NULL;
    type = xt_hudi_config_get(config, "hoodie.table.type", "COPY_ON_WRITE");
    config->merge_on_read = g_str_equal(type, "MERGE_ON_READ");
    if (!config->merge_on_read && !g_str_equal(type, "COPY_ON_WRITE")) {
        xt_fail(error, XT_ERROR_CORRUPT, "hoodie.table.type \"%s\" is unknown", type);
        return NULL;
    }
    config->meta_fields = xt_hudi_config_flag(config, "hoodie.populate.meta.fields", TRUE);
    config->hive_style = xt_hudi_config_flag(config, "hoodie.datasource.write.hive_style_partitioning", FALSE);
    config->url_encoded = xt_hudi_config_flag(config, "hoodie.datasource.write.partitionpath.urlencode", FALSE);
    config->drops_partition_columns =
        xt_hudi_config_flag(config, "hoodie.datasource.write.drop.partition.columns", FALSE);
    return g_steal_pointer(&config);
}

/* Java's writer starts with a comment, ends every line, and puts the keys in no order. */
static gboolean check_end(const XtHudiConfig *config, XtView text, GError **error)
{
    static const char *const always[] = { "hoodie.table.type", "hoodie.table.version", "hoodie.table.checksum" };

    if (text.text[0] != '#')
        return TRUE;
    if (!ends_line(text.text[text.len - 1]))
        return xt_fail(error, XT_ERROR_CORRUPT, "it is cut short in its last line; restore the file, or end that line");
    for (gsize i = 0; i < G_N_ELEMENTS(always) - (config->version < FIRST_VERSION_WITH_CHECKSUM); i++) {
        if (!xt_hudi_config_get(config, always[i], NULL))
            return xt_fail(error, XT_ERROR_CORRUPT,
                           "%s is missing, so it seems cut short; restore the file, or add that key", always[i]);
    }
    return TRUE;
}

static XtHudiConfig *read_file(XtJob *job, const char *root, const char *name, GError **error)
{
    g_autofree char *location = xt_location_join(root, "%s", name);
    g_autoptr(GBytes) content = xt_io_read(job, location, error);
    g_autoptr(XtHudiConfig) config = content ? xt_hudi_config_parse(xt_view_of_bytes(content), error) : NULL;

    if (config && check_end(config, xt_view_of_bytes(content), error))
        return g_steal_pointer(&config);
    if (content)
        g_prefix_error(error, "%s: ", location);
    return NULL;
}

XtHudiConfig *xt_hudi_config_read(XtJob *job, const char *root, GError **error)
{
    g_autoptr(GError) failure = NULL;
    XtHudiConfig *config = read_file(job, root, XT_HUDI_CONFIG_FILE, &failure);

    if (xt_error_is(failure, XT_ERROR_NOT_FOUND) || xt_error_is(failure, XT_ERROR_CORRUPT))
        config = read_file(job, root, XT_HUDI_CONFIG_FILE ".backup", NULL);
    if (!config)
        g_propagate_error(error, g_steal_pointer(&failure));
    return config;
}

void xt_hudi_config_free(XtHudiConfig *config)
{
    if (!config)
        return;
    g_clear_pointer(&config->values, g_hash_table_unref);
    g_free(config->timeline);
    g_free(config);
}

const char *xt_hudi_config_get(const XtHudiConfig *config, const char *key, const char *fallback)
{
    const char *value = g_hash_table_lookup(config->values, key);

    return value && *value ? value : fallback;
}

gboolean xt_hudi_config_flag(const XtHudiConfig *config, const char *key, gboolean fallback)
{
    const char *value = xt_hudi_config_get(config, key, NULL);

    return value ? g_ascii_strcasecmp(value, "true") == 0 : fallback;
}

GStrv xt_hudi_config_list(const XtHudiConfig *config, const char *key)
{
    GStrv items = g_strsplit(xt_hudi_config_get(config, key, ""), ",", -1);
    gsize kept = 0;

    for (gsize i = 0; items[i]; i++) {
        if (*g_strstrip(items[i]))
            items[kept++] = items[i];
        else
            g_free(items[i]);
    }
    items[kept] = NULL;
    return items;
}

guint32 xt_hudi_config_checksum(const char *database, const char *table_name)
{
    g_autofree char *name = g_strconcat(database ? database : "", ".", table_name, NULL);

    return xt_crc32(0, xt_view_of(name));
}

static void put_escaped(XtBuffer *out, const char *text)
{
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);

        if (character > 0xffff) {
            xt_buffer_printf(out, "\\u%04X\\u%04X", XT_FIRST_SURROGATE + ((character - 0x10000) >> 10),
                             FIRST_LOW_SURROGATE + (character & 0x3ff));
        } else if (character < ' ' || character > '~') {
            xt_buffer_printf(out, "\\u%04X", character);
        } else {
            if (strchr(" \\=:#!", *at))
                xt_buffer_put_byte(out, '\\');
            xt_buffer_put_byte(out, (guint8)character);
        }
    }
}

void xt_hudi_config_put(XtBuffer *out, const char *key, const char *value)
{
    put_escaped(out, key);
    xt_buffer_put_byte(out, '=');
    put_escaped(out, value);
    xt_buffer_put_byte(out, '\n');
}
