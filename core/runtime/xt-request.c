#include "xt-request.h"

#include "xt-link.h"
#include "xt-number.h"
#include "xt-properties.h"
#include "xt-readers.h"

#define VERSION_SUFFIX "-version"
#define LARGEST_NUMBER 1000000000

struct XtRequest {
    GHashTable *values;
    GHashTable *properties[XT_PROPERTIES_COUNT];
    GPtrArray *catalogs; /* of XtRequest */
    gint cancelled;      /* atomic */
};

static const char *const property_prefixes[XT_PROPERTIES_COUNT] = { "storage.", "catalog." };

/* Returns: (transfer full): @value in normal form, or NULL with @error set. */
typedef char *(*Normalise)(const char *value, const char *choices, GError **error);

/* As in Hadoop's old "s3n://KEY:SECRET@bucket", which messages and metadata would repeat. */
static gboolean holds_password(const char *path)
{
    const XtView origin = xt_location_origin(xt_view_of(path));
    const char *colon = origin.len ? strchr(strchr(path, ':') + 1, ':') : NULL;

    return colon && colon < origin.text + origin.len && colon[1 + strspn(colon + 1, G_CSET_DIGITS)] != '/' &&
           strchr(colon, '@');
}

/* As in a SAS or presigned URL. In a location, "?" is part of a name. */
static gboolean holds_signature(const char *path)
{
    const char *query = xt_location_origin(xt_view_of(path)).len ? strchr(path, '?') : NULL;

    return query && (g_str_has_prefix(query, "?sig=") || strstr(query, "&sig=") || strstr(query, "Signature="));
}

char *xt_request_resolve_path(const char *path, GError **error)
{
    g_autofree char *here = g_get_current_dir();

    if (*path == '\0' || !g_utf8_validate(path, -1, NULL)) {
        xt_fail(error, XT_ERROR_USAGE, "a path must be UTF-8 text, and not empty");
        return NULL;
    }
    if (holds_password(path) || holds_signature(path)) {
        xt_fail(error, XT_ERROR_USAGE,
                "a location must not hold a password or a signature; give credentials as storage options");
        return NULL;
    }
    return xt_location_new(here, path, error);
}

static char *as_location(const char *value, const char *choices, GError **error)
{
    return xt_request_resolve_path(value, error);
}

static char *as_text(const char *value, const char *choices, GError **error)
{
    if (g_utf8_validate(value, -1, NULL))
        return g_strdup(value);
    xt_fail(error, XT_ERROR_USAGE, "it is not UTF-8 text");
    return NULL;
}

static gboolean read_hadoop_file(const char *path, GHashTable *properties, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *xml = NULL;
    gsize len;

    if (!g_file_get_contents(path, &xml, &len, &failure))
        return xt_fail(error, XT_ERROR_USAGE, "%s", failure->message);
    if (xt_properties_read_hadoop(properties, xt_view(xml, len), error))
        return TRUE;
    g_prefix_error(error, "%s, ", path);
    return FALSE;
}

/* It is read again for each job, so that a run that goes on for months sees new keys. */
static char *as_hadoop_file(const char *value, const char *choices, GError **error)
{
    g_autoptr(GHashTable) trial = xt_properties_new();

    if (g_file_test(value, G_FILE_TEST_EXISTS) && !g_file_test(value, G_FILE_TEST_IS_REGULAR)) {
        xt_fail(error, XT_ERROR_USAGE, "%s is not a regular file", value);
        return NULL;
    }
    return read_hadoop_file(value, trial, error) ? g_canonicalize_filename(value, NULL) : NULL;
}

static char *as_catalog(const char *value, const char *choices, GError **error)
{
    return xt_link_check_uri(value, error);
}

static char *as_name(const char *value, const char *choices, GError **error)
{
    g_auto(GStrv) parts = xt_name_parse(value, error);

    return parts ? as_text(value, choices, error) : NULL;
}

static char *as_partition_spec(const char *value, const char *choices, GError **error)
{
    g_autoptr(XtFolderScheme) scheme = xt_folder_scheme_parse(value, error);

    return scheme ? as_text(value, choices, error) : NULL;
}

static char *as_choice(const char *value, const char *choices, GError **error)
{
    g_auto(GStrv) words = g_strsplit(choices, ", ", -1);
    g_autofree char *trimmed = g_strstrip(g_strdup(value));

    for (char **word = words; *word; word++)
        if (g_ascii_strcasecmp(*word, trimmed) == 0)
            return g_strdup(*word);
    xt_fail(error, XT_ERROR_USAGE, "\"%s\" is not one of %s", value, choices);
    return NULL;
}

static char *as_format(const char *value, const char *choices, GError **error)
{
    g_auto(GStrv) formats = xt_loader_names(XT_PLUGIN_FORMAT);
    g_autofree char *known = g_strjoinv(", ", formats);

    return as_choice(value, known, error);
}

static char *as_words(const char *value, const char *choices, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(value, -1);
    g_auto(GStrv) items = g_strsplit(lower, ",", -1);
    GString *words = g_string_new(NULL);

    for (char **item = items; *item; item++)
        if (*g_strstrip(*item))
            g_string_append_printf(words, "%s%s", words->len ? "," : "", *item);
    return g_string_free(words, FALSE);
}

static char *as_formats(const char *value, const char *choices, GError **error)
{
    g_auto(GStrv) items = g_strsplit(value, ",", -1);
    g_autoptr(GPtrArray) formats = g_ptr_array_new_with_free_func(g_free);

    for (char **item = items; *item; item++) {
        g_autofree char *format = NULL;

        if (!*g_strstrip(*item))
            continue;
        if (!(format = as_format(*item, NULL, error)))
            return NULL;
        if (xt_names_contain(formats, format)) {
            xt_fail(error, XT_ERROR_USAGE, "%s is named twice", format);
            return NULL;
        }
        xt_names_add(formats, format);
    }
    if (formats->len == 0) {
        xt_fail(error, XT_ERROR_USAGE, "it names no format");
        return NULL;
    }
    g_ptr_array_add(formats, NULL);
    return g_strjoinv(",", (char **)formats->pdata);
}

static char *as_readers(const char *value, const char *choices, GError **error)
{
    g_autofree char *names = as_words(value, NULL, error);
    XtReaders readers;

    return xt_readers_parse(names, &readers, error) ? g_steal_pointer(&names) : NULL;
}

/* @choices: the smallest number allowed. */
static char *as_number(const char *value, const char *choices, GError **error)
{
    guint64 number;

    if (xt_number_parse_unsigned(xt_view_of(value), 10, g_ascii_strtoull(choices, NULL, 10), LARGEST_NUMBER, &number))
        return g_strdup_printf("%" G_GUINT64_FORMAT, number);
    xt_fail(error, XT_ERROR_USAGE, "\"%s\" is not a whole number from %s to %d", value, choices, LARGEST_NUMBER);
    return NULL;
}

typedef struct {
    const char *name;
    Normalise normalise;
    const char *choices;
} Option;

static const Option options[] = {
    { "basepath", as_location },
    { "datapath", as_location },
    { "targetpath", as_location },
    { "sourceformat", as_format },
    { "targets", as_formats },
    { "tablename", as_text },
    { "namespace", as_text },
    { "partitionspec", as_partition_spec },
    { "stats", as_choice, "complete, source" },
    { "mode", as_choice, "incremental, full" },
    { "view", as_choice, "snapshot, read-optimized" },
    { "accept", as_words },
    { "readers", as_readers },
    { "max-replay", as_number, "0" },
    { "retention", as_number, "0" },
    { "max-versions", as_number, "1" },
    { "dry-run", as_choice, "true, false" },
    { "force", as_choice, "true, false" },
    { "strict", as_choice, "true, false" },
    { "hadoopConfig", as_hadoop_file },
    { "catalog", as_catalog },
    { "table", as_name },
    { "register-as", as_name },
    { "verify", as_choice, "true, false" },
    { "deep", as_choice, "true, false" },
    { "max-lag", as_number, "0" },
    { "format", as_format },
    { "at", as_text },
    { "from", as_text },
    { "partition", as_text },
    { "with-stats", as_choice, "true, false" },
};

static const Option *find_option(const char *name)
{
    static const Option format_version = { VERSION_SUFFIX, as_number, "1" };

    for (gsize i = 0; i < G_N_ELEMENTS(options); i++)
        if (strcmp(options[i].name, name) == 0)
            return &options[i];
    if (g_str_has_suffix(name, VERSION_SUFFIX)) {
        g_autofree char *prefix = g_strndup(name, strlen(name) - strlen(VERSION_SUFFIX));
        g_autofree char *format = as_format(prefix, NULL, NULL);

        return format && !strpbrk(prefix, G_CSET_A_2_Z) ? &format_version : NULL;
    }
    return NULL;
}

XtRequest *xt_request_new(void)
{
    XtRequest *request = g_new0(XtRequest, 1);

    request->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (gsize i = 0; i < XT_PROPERTIES_COUNT; i++)
        request->properties[i] = xt_properties_new();
    request->catalogs = g_ptr_array_new_with_free_func((GDestroyNotify)xt_request_free);
    return request;
}

XtRequest *xt_request_copy(const XtRequest *request)
{
    XtRequest *copy = xt_request_new();

    xt_properties_set_all(copy->values, request->values);
    for (gsize i = 0; i < XT_PROPERTIES_COUNT; i++)
        xt_properties_set_all(copy->properties[i], request->properties[i]);
    for (guint i = 0; i < request->catalogs->len; i++)
        xt_request_add_catalog(copy, request->catalogs->pdata[i]);
    return copy;
}

void xt_request_free(XtRequest *request)
{
    if (!request)
        return;
    g_hash_table_unref(request->values);
    for (gsize i = 0; i < XT_PROPERTIES_COUNT; i++)
        g_hash_table_unref(request->properties[i]);
    g_ptr_array_unref(request->catalogs);
    g_free(request);
}

void xt_request_add_catalog(XtRequest *request, const XtRequest *catalog)
{
    g_ptr_array_add(request->catalogs, xt_request_copy(catalog));
}

const GPtrArray *xt_request_catalogs(const XtRequest *request)
{
    return request->catalogs;
}

void xt_request_cancel(XtRequest *request)
{
    g_atomic_int_set(&request->cancelled, TRUE);
}

gboolean xt_request_is_cancelled(const XtRequest *request)
{
    return g_atomic_int_get(&request->cancelled);
}

GHashTable *xt_request_properties(const XtRequest *request, XtPropertyKind kind, GError **error)
{
    const char *file = kind == XT_PROPERTIES_STORAGE ? xt_request_get(request, "hadoopConfig") : NULL;
    g_autoptr(GHashTable) properties = xt_properties_new();

    if (file && !read_hadoop_file(file, properties, error))
        return NULL;
    xt_properties_set_all(properties, request->properties[kind]);
    return g_steal_pointer(&properties);
}

gboolean xt_request_set(XtRequest *request, const char *option, const char *value, GError **error)
{
    const Option *known = find_option(option);
    char *normal;

    for (gsize i = 0; i < XT_PROPERTIES_COUNT; i++) {
        if (g_str_has_prefix(option, property_prefixes[i])) {
            xt_properties_set(request->properties[i], option + strlen(property_prefixes[i]), value);
            return TRUE;
        }
    }
    if (!known)
        return xt_fail(error, XT_ERROR_USAGE, "there is no such option");
    if (!(normal = known->normalise(value, known->choices, error)))
        return FALSE;
    /* An empty partition spec says that there are no partitions. */
    if (*normal || known->normalise == as_partition_spec) {
        g_hash_table_insert(request->values, g_strdup(option), normal);
    } else {
        g_hash_table_remove(request->values, option);
        g_free(normal);
    }
    return TRUE;
}

gboolean xt_request_check(const XtRequest *request, GError **error)
{
    gboolean has_path = xt_request_get(request, "basepath") != NULL,
             has_name = xt_request_get(request, "table") != NULL;

    if (has_path == has_name)
        return xt_fail(error, XT_ERROR_USAGE,
                       has_path ? "the table has both a path (basepath) and a name in a catalog (table); give one"
                                : "the table's path (basepath) is missing");
    if ((has_name || xt_request_get(request, "register-as")) && !xt_request_get(request, "catalog"))
        return xt_fail(error, XT_ERROR_USAGE, "a table's name needs its catalog (catalog)");
    return TRUE;
}

const char *xt_request_get(const XtRequest *request, const char *option)
{
    return g_hash_table_lookup(request->values, option);
}

gboolean xt_request_is(const XtRequest *request, const char *option, const char *value)
{
    return g_strcmp0(xt_request_get(request, option), value) == 0;
}

gboolean xt_request_has_target(const XtRequest *request, const char *format)
{
    const char *targets = xt_request_get(request, "targets");
    g_auto(GStrv) formats = g_strsplit(targets ? targets : "", ",", -1);

    return g_strv_contains((const char *const *)formats, format);
}

guint64 xt_request_number(const XtRequest *request, const char *option, guint64 fallback)
{
    const char *value = xt_request_get(request, option);

    return value ? g_ascii_strtoull(value, NULL, 10) : fallback;
}

char *xt_request_fingerprint(const XtRequest *request, const char *format)
{
    g_autofree char *lower = g_ascii_strdown(format, -1);
    g_autofree char *version = g_strconcat(lower, VERSION_SUFFIX, NULL);
    const char *const deciding[] = { "partitionspec", "tablename", "accept", "readers", version };
    g_auto(XtBuffer) text = { 0 };

    /* Only what is set counts, so that a later release can add an option without changing any fingerprint. */
    for (gsize i = 0; i < G_N_ELEMENTS(deciding); i++)
        if (xt_request_get(request, deciding[i]))
            xt_buffer_printf(&text, "%s=%s\n", deciding[i], xt_request_get(request, deciding[i]));
    if (xt_request_is(request, "view", "read-optimized"))
        xt_buffer_put_text(&text, "view=read-optimized\n");
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", xt_hash64(xt_buffer_view(&text), 0));
}
