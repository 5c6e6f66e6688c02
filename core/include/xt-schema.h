/* xt-schema.h: a tree of fields. Build it with xt_field_add(), seal it, and then only read it, from any thread. */
#pragma once
#include "xt-hash.h"
#include "xt-value.h"

#define XT_NO_ID (-1)

typedef struct XtField XtField;

/* A field owns its strings and arrays. */
struct XtField {
    char *name;
    XtType type;
    gboolean required;
    char *comment;
    gint32 id; /* the source's own stable id, or XT_NO_ID: then a target assigns one, and keeps it by name */

    /* The names under which the source's reader looks for it in a file, where not just @name: a physical name, or
     * those of a name mapping. Empty by default. */
    GPtrArray *stored_names;
    /* Other names that the source's history knows it by, which older files may still use. */
    GPtrArray *former_names;
    /* Files that lack it read as some value other than null. */
    gboolean has_default;

    XtField *parent; /* NULL for the root */
    XtField **children;
    guint child_count;
    /* Of XtField: members that the source's history knows this struct to have lost, with their own children.
     * They have no index and no column. */
    GPtrArray *dropped;

    /* Set by xt_schema_seal(): */
    char *path;  /* names joined by dots; for messages, and not unique if names hold dots */
    guint index; /* in XtSchema.fields */
    gint column; /* in XtSchema.columns, or -1 */
    guint depth; /* 1 at the top level */

    GHashTable *places; /* private: of a wide struct's children, by the hashes of their names */
};

typedef struct {
    XtField *root; /* a struct with no name */

    /* Set by xt_schema_seal(): */
    XtField **fields; /* all below the root, parents before their children */
    guint field_count;
    XtField **columns; /* the primitive fields outside lists and maps, which are those that have statistics */
    guint column_count;
    XtDigest digest; /* of everything above */
    GHashTable *by_id;
} XtSchema;

XT_API XtSchema *xt_schema_new(void);
/* Fails with XT_ERROR_CORRUPT on a repeated id or name, a malformed type, or past the limits. */
XT_API gboolean xt_schema_seal(XtSchema *schema, GError **error) XT_CHECKED;
XT_API XtSchema *xt_schema_ref(const XtSchema *schema);
XT_API void xt_schema_unref(XtSchema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtSchema, xt_schema_unref)

/* Returns: (transfer none): a new, optional last child of @parent, with no id. The caller bounds the depth. */
XT_API XtField *xt_field_add(XtField *parent, const char *name, XtType type);
/* Returns: (transfer none): a deep copy of @field, as the last child of @parent or as one of its dropped members. */
XT_API XtField *xt_field_add_copy(XtField *parent, const XtField *field);
XT_API XtField *xt_field_add_dropped(XtField *parent, const XtField *field);
/* Gives the fields below @parent their former names and dropped members from @past, the same field in an earlier schema
 * with ids. Call it from the newest of those to the oldest, so that a dropped member has its last name. */
XT_API void xt_field_recall(XtField *parent, const XtField *past);
/* Adds a copy of @name to stored_names, former_names or any such array, unless it is there. */
XT_API void xt_names_add(GPtrArray *names, const char *name);
XT_API gboolean xt_names_contain(const GPtrArray *names, const char *name);

/* Look-ups give NULL if there is no such field. They work before sealing too, except by id. */
XT_API XtField *xt_field_child(const XtField *parent, XtView name);
XT_API XtField *xt_schema_find_id(const XtSchema *schema, gint32 id);
/* By a user's dotted path; an exact match wins over one that ignores case. */
XT_API XtField *xt_schema_find_path(const XtSchema *schema, const char *path);
