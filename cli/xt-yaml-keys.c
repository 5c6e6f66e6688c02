/* Reading a tree whose shape is known. */
#include "xt-spelling.h"
#include "xt-yaml.h"

#define MAX_EXPANDED_BYTES ((gsize)64 << 20)

const char *xt_yaml_kind_name(XtYamlKind kind)
{
    static const char *const names[] = {
        [XT_YAML_NULL] = "nothing",
        [XT_YAML_SCALAR] = "a single value",
        [XT_YAML_LIST] = "a list",
        [XT_YAML_MAPPING] = "a mapping",
    };

    return names[kind];
}

gboolean xt_yaml_expand(gsize *total, gsize bytes, gsize line, GError **error)
{
    *total += bytes + 1;
    return *total <= MAX_EXPANDED_BYTES ||
           xt_yaml_fail(error, line, "the settings add up to more than %zu MB; split the file",
                        MAX_EXPANDED_BYTES >> 20);
}

static gboolean fail_unknown(const XtYamlNode *name, const XtYamlKey *keys, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    XtGuess guess = { .typed = name->text };

    for (const XtYamlKey *key = keys; key->name; key++) {
        xt_spelling_try(&guess, key->name, key->name);
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", key->name);
    }
    if (guess.answer)
        return xt_yaml_fail(error, name->line, "unknown key '%s'; did you mean '%s'?", name->text, guess.answer);
    return xt_yaml_fail(error, name->line, "unknown key '%s'; here go %s", name->text, known->str);
}

static gboolean is_absent(const XtYamlNode *node)
{
    return node->kind == XT_YAML_NULL || (node->text && !node->text[strspn(node->text, " \t\r\n")]);
}

static gboolean read_item(const XtYamlItem *item, const XtYamlKey *keys, GError **error)
{
    const XtYamlKey *key = keys;

    while (key->name && strcmp(key->name, item->key->text) != 0)
        key++;
    if (!key->name)
        return fail_unknown(item->key, keys, error);
    if (is_absent(item->value))
        return TRUE;
    if (item->value->kind != key->kind)
        return xt_yaml_fail(error, item->value->line, "%s: expected %s, but found %s", key->name,
                            xt_yaml_kind_name(key->kind), xt_yaml_kind_name(item->value->kind));
    if (key->value)
        *key->value = item->value;
    return TRUE;
}

gboolean xt_yaml_read_keys(const XtYamlNode *node, const XtYamlKey *keys, GError **error)
{
    for (const XtYamlKey *key = keys; key->name; key++)
        if (key->value)
            *key->value = NULL;
    if (node->kind != XT_YAML_MAPPING)
        return xt_yaml_fail(error, node->line, "expected keys such as %s, but found %s", keys->name,
                            xt_yaml_kind_name(node->kind));
    for (gsize i = 0; i < node->count; i++)
        if (!read_item(&node->items[i], keys, error))
            return FALSE;
    for (const XtYamlKey *key = keys; key->name; key++)
        if (key->is_required && !(key->value && *key->value))
            return xt_yaml_fail(error, node->line, "the key '%s' is missing", key->name);
    return TRUE;
}
