/* xt-yaml.h: one YAML document as a tree that knows its lines. Aliases share their node, and merge keys are resolved.
 * The tree has no cycle, but aliases can make it vast: walk only the levels that you expect. */
#pragma once
#include "xt-arena.h"

typedef enum {
    XT_YAML_NULL,
    XT_YAML_SCALAR,
    XT_YAML_LIST,
    XT_YAML_MAPPING,
} XtYamlKind;

typedef struct XtYamlNode XtYamlNode;

typedef struct {
    const XtYamlNode *key; /* has text; NULL in a list */
    const XtYamlNode *value;
} XtYamlItem;

struct XtYamlNode {
    XtYamlKind kind;
    gboolean has_anchor; /* on itself, or on something in it */
    gsize line;          /* from 1 */
    const char *text;    /* of a scalar or null, as UTF-8 without NUL */
    const XtYamlItem *items;
    gsize count;
};

/* @text is UTF-8 or UTF-16. Returns: the root, which lives in @arena, or NULL with an XT_ERROR_USAGE whose message
 * starts with "line N: ". */
const XtYamlNode *xt_yaml_parse(XtView text, XtArena *arena, GError **error);

/* "a list", and so on. */
const char *xt_yaml_kind_name(XtYamlKind kind);
/* Aliases repeat text for free, so what they expand to needs a bound of its own. Adds @bytes to @total, and fails once
 * that is too much. */
gboolean xt_yaml_expand(gsize *total, gsize bytes, gsize line, GError **error) XT_CHECKED;

typedef struct {
    const char *name;
    const XtYamlNode **value; /* (out) (optional): NULL if the key is missing, null or blank */
    XtYamlKind kind;
    gboolean is_required;
} XtYamlKey;

/* Reads a mapping that may have no other keys than @keys, which end with a NULL name. */
gboolean xt_yaml_read_keys(const XtYamlNode *node, const XtYamlKey *keys, GError **error) XT_CHECKED;

/* Like xt_fail(), for a mistake at @line. */
#define xt_yaml_fail(error, line, ...) (xt_yaml_set_error((error), (line), __VA_ARGS__), xt_false())
void xt_yaml_set_error(GError **error, gsize line, const char *format, ...) G_GNUC_PRINTF(3, 4);
