#include "xt-dataset-file.h"

#include "xt-spelling.h"
#include "xt-yaml.h"

#define DATASETS_KEY "datasets"

typedef struct {
    const XtSettings *flags;
    XtSettings defaults;
    GPtrArray *datasets;
    GPtrArray *warnings;
    GHashTable *ignored_keys; /* each is warned about once, however many datasets have it */
    gsize expanded;
} Reader;

static gboolean read_unknown_key(Reader *reader, const XtYamlItem *item, GError **error)
{
    const char *key = item->key->text;
    XtGuess guess = { .typed = key };
    g_autofree char *hint = NULL;

    if (!g_hash_table_add(reader->ignored_keys, (gpointer)key))
        return TRUE;
    xt_spelling_try(&guess, DATASETS_KEY, DATASETS_KEY);
    for (const XtOption *option = xt_options; option->key; option++) {
        xt_spelling_try(&guess, option->key, option->key);
        xt_spelling_try(&guess, option->flag, option->key);
    }
    if (guess.likeness >= XT_LIKENESS_NEAR_MISS)
        return xt_yaml_fail(error, item->key->line, "unknown key '%s'; did you mean '%s'?", key, guess.answer);
    if (item->value->has_anchor) /* the usual home of shared settings */
        return TRUE;
    hint = guess.answer ? g_strdup_printf("; did you mean '%s'?", guess.answer) : g_strdup("");
    g_ptr_array_add(reader->warnings,
                    g_strdup_printf("line %zu: unknown key '%s' is ignored%s", item->key->line, key, hint));
    return TRUE;
}

/* Appends the value as a flag would have it. */
static gboolean put_value(Reader *reader, const XtOption *option, const XtYamlNode *value, XtBuffer *out,
                          GError **error)
{
    gboolean is_list = value->kind == XT_YAML_LIST && option->traits & XT_OPTION_LIST;

    for (gsize i = 0; i < (is_list ? value->count : 1); i++) {
        const XtYamlNode *item = is_list ? value->items[i].value : value;

        if (!item->text)
            return xt_yaml_fail(error, item->line, "%s: expected text, but found %s", option->key,
                                xt_yaml_kind_name(item->kind));
        if (!xt_yaml_expand(&reader->expanded, strlen(item->text), value->line, error))
            return FALSE;
        if (item->kind == XT_YAML_SCALAR)
            xt_buffer_printf(out, "%s%s", out->len ? "," : "", item->text);
    }
    return TRUE;
}

static gboolean is_blank(const char *text)
{
    return !text[strspn(text, " \t\r\n")];
}

static gboolean read_map(Reader *reader, const XtOption *option, const XtYamlNode *map, XtSettings *settings,
                         GError **error)
{
    if (map->kind != XT_YAML_MAPPING && map->kind != XT_YAML_NULL)
        return xt_yaml_fail(error, map->line, "%s: expected a mapping, but found %s", option->key,
                            xt_yaml_kind_name(map->kind));
    for (gsize i = 0; i < map->count; i++) {
        const XtYamlNode *key = map->items[i].key, *value = map->items[i].value;
        const char *earlier = settings->values[option - xt_options];

        if (!value->text)
            return xt_yaml_fail(error, value->line, "%s: expected text, but found %s", key->text,
                                xt_yaml_kind_name(value->kind));
        if (!xt_yaml_expand(&reader->expanded,
                            strlen(key->text) + strlen(value->text) + (earlier ? strlen(earlier) : 0), key->line,
                            error))
            return FALSE;
        if (value->kind == XT_YAML_SCALAR)
            xt_settings_add_pair(settings, (XtOptionId)(option - xt_options), key->text, value->text);
    }
    return TRUE;
}

static gboolean read_setting(Reader *reader, const XtYamlItem *item, XtSettings *settings, GError **error)
{
    g_auto(XtBuffer) value = { 0 };
    const XtOption *option = xt_options;

    if (!xt_yaml_expand(&reader->expanded, strlen(item->key->text), item->key->line, error))
        return FALSE;
    while (option->key && !g_str_equal(option->key, item->key->text))
        option++;
    if (!option->key)
        return read_unknown_key(reader, item, error);
    if (option->traits & XT_OPTION_MAP)
        return read_map(reader, option, item->value, settings, error);
    if (!put_value(reader, option, item->value, &value, error))
        return FALSE;
    if (is_blank(xt_buffer_text(&value)))
        return TRUE;
    if (xt_settings_set(settings, (XtOptionId)(option - xt_options), xt_buffer_text(&value), error))
        return TRUE;
    g_prefix_error(error, "line %zu: %s: ", item->key->line, option->key);
    return FALSE;
}

static gboolean add_dataset(Reader *reader, const XtSettings *own, gsize line, GError **error)
{
    g_auto(XtSettings) settings = { 0 };
    XtDataset *dataset;

    xt_settings_inherit(&settings, reader->flags);
    xt_settings_inherit(&settings, own);
    xt_settings_inherit(&settings, &reader->defaults);
    if (!settings.values[XT_OPTION_BASEPATH] && !settings.values[XT_OPTION_TABLE])
        return xt_yaml_fail(error, line, "this dataset has no tableBasePath");
    if (!settings.values[XT_OPTION_TARGETS] && xt_program_writes(reader->flags->program))
        return xt_yaml_fail(error, line, "neither this dataset nor the top level has targetFormats");
    dataset = xt_dataset_new(&settings, error);
    if (!dataset) {
        g_prefix_error(error, "line %zu: ", line);
        return FALSE;
    }
    g_ptr_array_add(reader->datasets, dataset);
    return xt_yaml_expand(&reader->expanded, strlen(dataset->fingerprint), line, error);
}

static gboolean read_dataset(Reader *reader, const XtYamlNode *node, GError **error)
{
    g_auto(XtSettings) own = { 0 };

    if (node->kind != XT_YAML_MAPPING)
        return xt_yaml_fail(error, node->line, "expected a dataset, as in '- tableBasePath: PATH', but found %s",
                            xt_yaml_kind_name(node->kind));
    for (const XtYamlItem *item = node->items; item < node->items + node->count; item++) {
        if (g_str_equal(item->key->text, DATASETS_KEY))
            return xt_yaml_fail(error, item->key->line, "'datasets' belongs at the top level");
        if (!read_setting(reader, item, &own, error))
            return FALSE;
    }
    return add_dataset(reader, &own, node->line, error);
}

static gboolean read_root(Reader *reader, const XtYamlNode *root, GError **error)
{
    const XtYamlNode *list = NULL;

    if (root->kind != XT_YAML_MAPPING)
        return xt_yaml_fail(error, root->line, "expected the keys targetFormats and datasets, but found %s",
                            xt_yaml_kind_name(root->kind));
    for (const XtYamlItem *item = root->items; item < root->items + root->count; item++) {
        if (g_str_equal(item->key->text, DATASETS_KEY))
            list = item->value;
        else if (!read_setting(reader, item, &reader->defaults, error))
            return FALSE;
    }
    if (!list)
        return xt_yaml_fail(error, root->line, "the key 'datasets', with the list of tables, is missing");
    if (list->kind == XT_YAML_MAPPING || list->kind == XT_YAML_SCALAR)
        return read_dataset(reader, list, error);
    if (list->count == 0)
        return xt_yaml_fail(error, list->line, "'datasets' is empty; add a table, as in '- tableBasePath: PATH'");
    for (gsize i = 0; i < list->count; i++) {
        if (!read_dataset(reader, list->items[i].value, error))
            return FALSE;
    }
    return TRUE;
}

GPtrArray *xt_dataset_file_parse(XtView text, const XtSettings *flags, GPtrArray *warnings, GError **error)
{
    g_auto(XtArena) arena = { 0 };
    g_autoptr(GPtrArray) datasets = xt_dataset_array_new();
    g_autoptr(GHashTable) ignored_keys = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = { .flags = flags, .datasets = datasets, .warnings = warnings, .ignored_keys = ignored_keys };
    const XtYamlNode *root = xt_yaml_parse(text, &arena, error);
    gboolean valid = root && read_root(&reader, root, error);

    xt_settings_clear(&reader.defaults);
    return valid ? g_steal_pointer(&datasets) : NULL;
}
