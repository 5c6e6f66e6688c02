#include "xt-yaml.h"

#include <yaml.h>

#define NO_BREAK_SPACE "\xc2\xa0"
#define MAX_DEPTH 32
/* Nodes, and entries that merge keys copy. A million holds more than 50,000 tables. */
#define MAX_WORK 1000000

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event; /* the next one that is not yet used */
    XtView text;
    XtArena *arena;
    GHashTable *anchors; /* name to node. A node enters once it is whole, so that it cannot hold itself */
    gsize anchor_count;
    gsize work;
} Loader;

void xt_yaml_set_error(GError **error, gsize line, const char *format, ...)
{
    va_list args;

    if (!error)
        return;
    va_start(args, format);
    *error = g_error_new_valist(XT_ERROR, XT_ERROR_USAGE, format, args);
    va_end(args);
    g_prefix_error(error, "line %zu: ", line);
}

static gsize event_line(const Loader *loader)
{
    return loader->event.start_mark.line + 1;
}

static gsize line_at(XtView text, gsize offset)
{
    gsize line = 1;

    for (gsize i = 0; i < MIN(offset, text.len); i++)
        line += text.data[i] == '\n';
    return line;
}

/* Text copied from a web page has no-break spaces, which look right and are no white space to YAML.
 * Returns: the first line with one in its indentation or after a colon or dash, or 0. */
static gsize find_no_break_space(XtView text)
{
    for (gsize i = 1; i < text.len; i++) {
        if (xt_view_has_prefix(xt_view_slice(text, i, text.len - i), NO_BREAK_SPACE) &&
            strchr("\n :-", text.text[i - 1]))
            return line_at(text, i);
    }
    return 0;
}

static gboolean fail_no_break_space(gsize line, GError **error)
{
    return xt_yaml_fail(error, line, "this line has a no-break space (U+00A0); type a plain space in its place");
}

static gboolean fail_syntax(const Loader *loader, GError **error)
{
    const yaml_parser_t *parser = &loader->parser;
    const char *problem = parser->problem ? parser->problem : "this is not YAML";
    gsize line = parser->problem_mark.line + 1, start = parser->context_mark.line + 1;
    gsize odd_space = find_no_break_space(loader->text);

    if (parser->error == YAML_READER_ERROR)
        return xt_yaml_fail(error, line_at(loader->text, parser->problem_offset), "%s; save the file as UTF-8 text",
                            problem);
    if (odd_space && odd_space <= line)
        return fail_no_break_space(odd_space, error);
    if (parser->error == YAML_SCANNER_ERROR && parser->buffer.pointer && *parser->buffer.pointer == '\t')
        return xt_yaml_fail(error, line, "YAML does not allow a tab here; indent with spaces");
    if (parser->error == YAML_SCANNER_ERROR && parser->buffer.pointer && *parser->buffer.pointer == '`')
        return xt_yaml_fail(error, line,
                            "YAML does not allow a backquote here; put the value in quotes, or remove Markdown's ```");
    if (parser->context && start != line)
        return xt_yaml_fail(error, line, "%s, %s that starts on line %zu", problem, parser->context, start);
    return xt_yaml_fail(error, line, "%s; check the indentation and quotes near column %zu", problem,
                        parser->problem_mark.column + 1);
}

static gboolean advance(Loader *loader, GError **error)
{
    yaml_event_delete(&loader->event);
    return yaml_parser_parse(&loader->parser, &loader->event) || fail_syntax(loader, error);
}

static gboolean spend(Loader *loader, gsize work, GError **error)
{
    loader->work += work;
    if (loader->work > MAX_WORK)
        return xt_yaml_fail(error, event_line(loader), "the file has more than %d values; split it", MAX_WORK);
    return TRUE;
}

static gboolean load_scalar(Loader *loader, XtYamlNode *node, GError **error)
{
    static const char *const nulls[] = { "", "~", "null", "Null", "NULL", NULL };
    XtView text = xt_view(loader->event.data.scalar.value, loader->event.data.scalar.length);

    node->text = xt_arena_copy(loader->arena, text).text;
    if (strlen(node->text) != text.len)
        return xt_yaml_fail(error, node->line, "a value holds a NUL character");
    node->kind =
        loader->event.data.scalar.plain_implicit && g_strv_contains(nulls, node->text) ? XT_YAML_NULL : XT_YAML_SCALAR;
    return TRUE;
}

static void keep_items(Loader *loader, XtYamlNode *node, const GArray *items)
{
    node->items =
        (gconstpointer)xt_arena_copy(loader->arena, xt_view(items->data, items->len * sizeof(XtYamlItem))).data;
    node->count = items->len;
}

static XtYamlNode *load_node(Loader *loader, guint depth, GError **error);

static gboolean load_list(Loader *loader, XtYamlNode *node, guint depth, GError **error)
{
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(XtYamlItem));

    node->kind = XT_YAML_LIST;
    if (!advance(loader, error))
        return FALSE;
    while (loader->event.type != YAML_SEQUENCE_END_EVENT) {
        XtYamlItem item = { .value = load_node(loader, depth + 1, error) };

        if (!item.value)
            return FALSE;
        g_array_append_val(items, item);
    }
    keep_items(loader, node, items);
    return TRUE;
}

/* Adds the entries of @source, a mapping or a list of them, whose keys are not yet in @keys. */
static gboolean merge(Loader *loader, const XtYamlNode *source, GArray *items, GHashTable *keys, GError **error)
{
    gboolean is_list = source->kind == XT_YAML_LIST;

    for (gsize i = 0; i < (is_list ? source->count : 1); i++) {
        const XtYamlNode *mapping = is_list ? source->items[i].value : source;

        if (mapping->kind != XT_YAML_MAPPING)
            return xt_yaml_fail(error, mapping->line, "the merge key '<<' takes a mapping, or a list of mappings");
        if (!spend(loader, 1 + mapping->count, error))
            return FALSE;
        for (const XtYamlItem *item = mapping->items; item < mapping->items + mapping->count; item++) {
            if (g_hash_table_insert(keys, (gpointer)item->key->text, (gpointer)item->key))
                g_array_append_vals(items, item, 1);
        }
    }
    return TRUE;
}

static gboolean load_entry(Loader *loader, guint depth, GHashTable *keys, XtYamlItem *item, GError **error)
{
    const XtYamlNode *earlier;

    item->key = load_node(loader, depth, error);
    if (!item->key)
        return FALSE;
    if (!item->key->text)
        return xt_yaml_fail(error, item->key->line, "a key must be text; put a value that has { or [ in quotes");
    if (strstr(item->key->text, NO_BREAK_SPACE))
        return fail_no_break_space(item->key->line, error);
    earlier = g_hash_table_lookup(keys, item->key->text);
    if (earlier)
        return xt_yaml_fail(error, item->key->line, "'%s' is already set on line %zu; a new item of a list needs a '-'",
                            item->key->text, earlier->line);
    g_hash_table_insert(keys, (gpointer)item->key->text, (gpointer)item->key);
    item->value = load_node(loader, depth, error);
    return item->value != NULL;
}

static gboolean load_mapping(Loader *loader, XtYamlNode *node, guint depth, GError **error)
{
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(XtYamlItem));
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    const XtYamlNode *merged = NULL;

    node->kind = XT_YAML_MAPPING;
    if (!advance(loader, error))
        return FALSE;
    while (loader->event.type != YAML_MAPPING_END_EVENT) {
        XtYamlItem item = { 0 };

        if (!load_entry(loader, depth + 1, keys, &item, error))
            return FALSE;
        if (g_str_equal(item.key->text, "<<"))
            merged = item.value;
        else
            g_array_append_val(items, item);
    }
    if (merged && !merge(loader, merged, items, keys, error))
        return FALSE;
    keep_items(loader, node, items);
    return TRUE;
}

static XtYamlNode *load_alias(Loader *loader, GError **error)
{
    const char *name = (const char *)loader->event.data.alias.anchor;
    XtYamlNode *node = g_hash_table_lookup(loader->anchors, name);

    if (!node) {
        xt_yaml_set_error(error, event_line(loader), "no anchor &%s ends before the alias *%s", name, name);
        return NULL;
    }
    return advance(loader, error) ? node : NULL;
}

static const char *anchor_of(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return (const char *)event->data.scalar.anchor;
    if (event->type == YAML_SEQUENCE_START_EVENT)
        return (const char *)event->data.sequence_start.anchor;
    return (const char *)event->data.mapping_start.anchor;
}

static gboolean load_content(Loader *loader, XtYamlNode *node, guint depth, GError **error)
{
    if (depth > MAX_DEPTH)
        return xt_yaml_fail(error, node->line, "values are nested more than %d deep", MAX_DEPTH);
    if (loader->event.type == YAML_SCALAR_EVENT)
        return load_scalar(loader, node, error);
    if (loader->event.type == YAML_SEQUENCE_START_EVENT)
        return load_list(loader, node, depth, error);
    return load_mapping(loader, node, depth, error);
}

static XtYamlNode *load_node(Loader *loader, guint depth, GError **error)
{
    g_autofree char *anchor = NULL;
    gsize anchors_before = loader->anchor_count;
    XtYamlNode *node;

    if (!spend(loader, 1, error))
        return NULL;
    if (loader->event.type == YAML_ALIAS_EVENT)
        return load_alias(loader, error);
    anchor = g_strdup(anchor_of(&loader->event));
    node = xt_arena_new0(loader->arena, XtYamlNode, 1);
    node->line = event_line(loader);
    if (!load_content(loader, node, depth, error) || !advance(loader, error))
        return NULL;
    if (anchor) {
        g_hash_table_insert(loader->anchors, g_steal_pointer(&anchor), node);
        loader->anchor_count++;
    }
    node->has_anchor = loader->anchor_count > anchors_before;
    return node;
}

/* Empty documents, which a stray "---" makes, do not count. */
static const XtYamlNode *load_stream(Loader *loader, GError **error)
{
    static const XtYamlNode empty = { .kind = XT_YAML_NULL, .line = 1, .text = "" };
    const XtYamlNode *root = &empty;

    while (advance(loader, error)) {
        const XtYamlNode *document;

        if (loader->event.type == YAML_STREAM_END_EVENT)
            return root;
        if (loader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        document = advance(loader, error) ? load_node(loader, 0, error) : NULL;
        if (!document)
            return NULL;
        if (document->kind == XT_YAML_NULL)
            continue;
        if (root != &empty) {
            xt_yaml_set_error(error, document->line, "a second document starts here; the file may hold only one");
            return NULL;
        }
        root = document;
    }
    return NULL;
}

/* libyaml finds a byte order mark by itself. Without one, the zero half of an ASCII character shows UTF-16. */
static yaml_encoding_t guess_encoding(XtView text)
{
    if (text.len < 2 || !text.data[0] == !text.data[1])
        return YAML_ANY_ENCODING;
    return text.data[0] ? YAML_UTF16LE_ENCODING : YAML_UTF16BE_ENCODING;
}

const XtYamlNode *xt_yaml_parse(XtView text, XtArena *arena, GError **error)
{
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Loader loader = { .text = text, .arena = arena, .anchors = anchors };
    const XtYamlNode *root;

    if (!yaml_parser_initialize(&loader.parser))
        g_error("out of memory");
    yaml_parser_set_input_string(&loader.parser, text.len ? text.data : (const guint8 *)"", text.len);
    yaml_parser_set_encoding(&loader.parser, guess_encoding(text));
    root = load_stream(&loader, error);
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    return root;
}
