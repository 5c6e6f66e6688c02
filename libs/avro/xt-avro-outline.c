/* From a schema's JSON to its types, and to the outline that Avro C sees. Avro C keeps its reason for refusing a schema
 * in one string for the whole process, so the faults that users can mend get their message here. */
#include "xt-avro-private.h"
#include "xt-hash.h"
#include "xt-limits.h"

/* A field's own type, and the branches and items below it. */
#define MAX_TYPES (8 * XT_MAX_FIELDS)

typedef struct {
    XtArena *arena;
    XtBuffer *outline;
    GHashTable *defined; /* the XtView of each full name so far */
    guint n_types, n_fields;
    const char *field; /* the innermost one, for messages */
} Builder;

static gboolean add_type(Builder *builder, const XtAvroAttribute *json, XtView space, const XtAvroType **slot,
                         GError **error);

static gboolean is_array(const XtAvroAttribute *json)
{
    return json && json->json.text[0] == '[';
}

static gboolean is_name(const XtAvroAttribute *json)
{
    return json && json->string.len && strlen(json->string.text) == json->string.len;
}

static guint count_children(const XtAvroAttribute *json)
{
    guint count = 0;

    for (const XtAvroAttribute *child = json->children; child; child = child->next)
        count++;
    return count;
}

/* Returns: @absent if there is no such attribute, and -1 if it is not a whole number from 0 up. */
static gint32 natural_attribute(const XtAvroAttribute *list, const char *name, gint32 absent)
{
    gint64 value = xt_avro_attribute(list, name) ? xt_avro_attribute_long(list, name, -1) : absent;

    return value >= 0 && value <= G_MAXINT32 ? (gint32)value : -1;
}

/* Returns: the strings in the array @json, ending in NULL. */
static const char *const *collect_strings(Builder *builder, const XtAvroAttribute *json)
{
    static const char *const none[] = { NULL };
    const char **strings;
    guint count = 0;

    if (!is_array(json))
        return none;
    strings = xt_arena_new0(builder->arena, const char *, count_children(json) + 1);
    for (const XtAvroAttribute *child = json->children; child; child = child->next) {
        if (child->string.text)
            strings[count++] = child->string.text;
    }
    return strings;
}

/* Different names stay different, and none becomes a primitive's. */
static void put_plain_name(XtBuffer *out, XtView name)
{
    xt_buffer_put_text(out, "\"_");
    for (gsize i = 0; i < name.len; i++) {
        guint8 byte = name.data[i];
        const guint8 escape[] = { '_', 'a' + (byte >> 4), 'a' + (byte & 15) };

        if (g_ascii_isalnum(byte))
            xt_buffer_put_byte(out, byte);
        else
            xt_buffer_put(out, escape, sizeof escape);
    }
    xt_buffer_put_byte(out, '"');
}

/* A name with a dot is full already, and ".a" is "a" in no namespace. */
static XtView qualify(Builder *builder, XtView space, XtView name)
{
    g_autofree char *joined = NULL;

    if (strrchr(name.text, '.') == name.text)
        return xt_view_of(name.text + 1);
    if (space.len == 0 || strchr(name.text, '.'))
        return name;
    joined = g_strdup_printf("%.*s.%s", XT_VIEW_ARGS(space), name.text);
    return xt_arena_copy(builder->arena, xt_view_of(joined));
}

/* @space: (inout): the enclosing namespace, then that of @type. */
static gboolean define_name(Builder *builder, XtAvroType *type, XtView *space, GError **error)
{
    const XtAvroAttribute *name = xt_avro_attribute(type->attributes, "name");
    const char *own_space = xt_avro_attribute_text(type->attributes, "namespace");
    XtView *full = xt_arena_new0(builder->arena, XtView, 1);
    const char *dot;

    if (!is_name(name))
        return xt_fail(error, XT_ERROR_CORRUPT, "a type of kind %s has no name", xt_avro_kind_name(type->kind));
    *full = qualify(builder, own_space ? xt_view_of(own_space) : *space, name->string);
    if (!g_hash_table_add(builder->defined, full))
        return xt_fail(error, XT_ERROR_CORRUPT, "the type \"%s\" is defined twice", full->text);
    dot = strrchr(full->text, '.');
    type->full_name = full->text;
    type->name = dot ? dot + 1 : full->text;
    *space = xt_view_slice(*full, 0, dot ? (gsize)(dot - full->text) : 0);
    xt_buffer_put_text(builder->outline, ",\"name\":");
    put_plain_name(builder->outline, *full);
    return TRUE;
}

static gboolean add_reference(Builder *builder, XtView name, XtView space, GError **error)
{
    XtView full = qualify(builder, space, name);

    /* Java names a type of no namespace by its bare name, even from within a namespace. */
    if (!g_hash_table_contains(builder->defined, &full))
        full = name;
    if (!g_hash_table_contains(builder->defined, &full))
        return xt_fail(error, XT_ERROR_CORRUPT, "the type \"%s\" is not defined", name.text);
    put_plain_name(builder->outline, full);
    return TRUE;
}

static gboolean add_field(Builder *builder, const XtAvroAttribute *members, XtView space, GHashTable *names,
                          XtAvroField *field, GError **error)
{
    const XtAvroAttribute *name = xt_avro_attribute(members, "name");
    const char *outer = builder->field;

    if (++builder->n_fields > XT_MAX_FIELDS)
        return xt_fail(error, XT_ERROR_CORRUPT, "it " XT_PAST_FIELDS);
    if (!is_name(name))
        return xt_fail(error, XT_ERROR_CORRUPT, "a field has no name");
    if (!g_hash_table_add(names, (gpointer)&name->string))
        return xt_fail(error, XT_ERROR_CORRUPT, "two fields are named \"%s\"", name->string.text);
    *field = (XtAvroField){
        .name = name->string.text,
        .id = natural_attribute(members, "field-id", -1),
        .doc = xt_avro_attribute_text(members, "doc"),
        .aliases = collect_strings(builder, xt_avro_attribute(members, "aliases")),
        .default_value = xt_avro_attribute(members, "default"),
        .attributes = members,
    };
    xt_buffer_put_text(builder->outline, "{\"name\":");
    put_plain_name(builder->outline, name->string);
    xt_buffer_put_text(builder->outline, ",\"type\":");
    builder->field = field->name;
    if (!add_type(builder, xt_avro_attribute(members, "type"), space, &field->type, error))
        return FALSE;
    builder->field = outer;
    xt_buffer_put_byte(builder->outline, '}');
    return TRUE;
}

static gboolean add_fields(Builder *builder, XtAvroType *record, XtView space, GError **error)
{
    const XtAvroAttribute *list = xt_avro_attribute(record->attributes, "fields");
    g_autoptr(GHashTable) names = g_hash_table_new(xt_view_key_hash, xt_view_key_equal);
    XtAvroField *field;

    if (!is_array(list))
        return xt_fail(error, XT_ERROR_CORRUPT, "the record \"%s\" has no list of fields", record->full_name);
    record->count = count_children(list);
    record->fields = field = xt_arena_new0(builder->arena, XtAvroField, record->count);
    xt_buffer_put_text(builder->outline, ",\"fields\":[");
    for (const XtAvroAttribute *json = list->children; json; json = json->next) {
        if (!add_field(builder, json->children, space, names, field++, error))
            return FALSE;
        xt_buffer_put_text(builder->outline, json->next ? "," : "");
    }
    xt_buffer_put_byte(builder->outline, ']');
    return TRUE;
}

static gboolean add_symbols(Builder *builder, XtAvroType *type, GError **error)
{
    const XtAvroAttribute *list = xt_avro_attribute(type->attributes, "symbols");

    if (!is_array(list))
        return xt_fail(error, XT_ERROR_CORRUPT, "the enum \"%s\" has no list of symbols", type->full_name);
    type->count = count_children(list);
    type->symbols = collect_strings(builder, list);
    xt_buffer_put_text(builder->outline, ",\"symbols\":[");
    for (const XtAvroAttribute *json = list->children; json; json = json->next) {
        if (!is_name(json))
            return xt_fail(error, XT_ERROR_CORRUPT, "a symbol of the enum \"%s\" is not a name", type->full_name);
        put_plain_name(builder->outline, json->string);
        xt_buffer_put_text(builder->outline, json->next ? "," : "");
    }
    xt_buffer_put_byte(builder->outline, ']');
    return TRUE;
}

static gboolean add_size(Builder *builder, XtAvroType *type, GError **error)
{
    type->width = natural_attribute(type->attributes, "size", -1);
    if (type->width < 0 || (gsize)type->width > XT_MAX_BLOCK_BYTES)
        return xt_fail(error, XT_ERROR_CORRUPT, "the fixed \"%s\" has no size from 0 to %zu", type->full_name,
                       XT_MAX_BLOCK_BYTES);
    xt_buffer_printf(builder->outline, ",\"size\":%zd", type->width);
    return TRUE;
}

static gboolean add_items(Builder *builder, XtAvroType *type, const char *key, XtView space, GError **error)
{
    xt_buffer_printf(builder->outline, ",\"%s\":", key);
    return add_type(builder, xt_avro_attribute(type->attributes, key), space, &type->items, error);
}

static gboolean add_branches(Builder *builder, XtAvroType *type, const XtAvroAttribute *list, XtView space,
                             GError **error)
{
    const XtAvroType **branch;

    type->count = count_children(list);
    type->branches = branch = xt_arena_new0(builder->arena, const XtAvroType *, type->count);
    xt_buffer_put_byte(builder->outline, '[');
    for (const XtAvroAttribute *json = list->children; json; json = json->next) {
        if (is_array(json))
            return xt_fail(error, XT_ERROR_CORRUPT, "a union holds another union");
        if (!add_type(builder, json, space, branch++, error))
            return FALSE;
        xt_buffer_put_text(builder->outline, json->next ? "," : "");
    }
    xt_buffer_put_byte(builder->outline, ']');
    return TRUE;
}

/* What follows "type" in the outline's object. */
static gboolean add_details(Builder *builder, XtAvroType *type, XtView space, GError **error)
{
    switch (type->kind) {
    case XT_AVRO_RECORD:
        return define_name(builder, type, &space, error) && add_fields(builder, type, space, error);
    case XT_AVRO_ENUM:
        return define_name(builder, type, &space, error) && add_symbols(builder, type, error);
    case XT_AVRO_FIXED:
        return define_name(builder, type, &space, error) && add_size(builder, type, error);
    case XT_AVRO_ARRAY:
        return add_items(builder, type, "items", space, error);
    case XT_AVRO_MAP:
        return add_items(builder, type, "values", space, error);
    default:
        return TRUE;
    }
}

/* A bare string can only be a primitive, so a type may be named "map". Returns: FALSE for a reference. */
static gboolean find_kind(XtView name, gboolean in_object, XtAvroKind *kind)
{
    for (*kind = XT_AVRO_NULL; *kind <= (in_object ? XT_AVRO_FIXED : XT_AVRO_STRING); ++*kind) {
        if (xt_view_is(name, xt_avro_kind_name(*kind)))
            return TRUE;
    }
    *kind = XT_AVRO_RECORD;
    return in_object && xt_view_is(name, "error");
}

static XtAvroType *new_type(Builder *builder, XtAvroKind kind, const XtAvroAttribute *members)
{
    XtAvroType *type = xt_arena_new0(builder->arena, XtAvroType, 1);

    type->kind = kind;
    type->width = -1;
    type->doc = xt_avro_attribute_text(members, "doc");
    type->aliases = collect_strings(builder, xt_avro_attribute(members, "aliases"));
    type->logical_type = xt_avro_attribute_text(members, "logicalType");
    type->precision = natural_attribute(members, "precision", 0);
    type->scale = natural_attribute(members, "scale", 0);
    type->attributes = members;
    return type;
}

/* @json may be NULL. */
static gboolean add_type(Builder *builder, const XtAvroAttribute *json, XtView space, const XtAvroType **slot,
                         GError **error)
{
    const XtAvroAttribute *members = json ? json->children : NULL;
    const XtAvroAttribute *name = members ? xt_avro_attribute(members, "type") : json;
    XtAvroType *type;
    XtAvroKind kind;

    /* A long namespace is repeated in each of its names, so a short text can still take much room. */
    if (++builder->n_types > MAX_TYPES || builder->arena->size + builder->outline->len > XT_MAX_DOCUMENT_BYTES)
        return xt_fail(error, XT_ERROR_CORRUPT, "the schema is too large");
    if (is_array(json)) {
        *slot = type = new_type(builder, XT_AVRO_UNION, NULL);
        return add_branches(builder, type, json, space, error);
    }
    if (!is_name(name))
        return xt_fail(error, XT_ERROR_CORRUPT, "a type is missing, or does not say what kind it is");
    if (!find_kind(name->string, members != NULL, &kind))
        return add_reference(builder, name->string, space, error);
    *slot = type = new_type(builder, kind, members);
    xt_buffer_put_text(builder->outline, "{\"type\":\"");
    xt_buffer_put_text(builder->outline, xt_avro_kind_name(kind));
    xt_buffer_put_byte(builder->outline, '"');
    if (!add_details(builder, type, space, error))
        return FALSE;
    xt_buffer_put_byte(builder->outline, '}');
    return TRUE;
}

gboolean xt_avro_outline(const XtAvroAttribute *json, XtArena *arena, const XtAvroType **root, XtBuffer *outline,
                         GError **error)
{
    g_autoptr(GHashTable) defined = g_hash_table_new(xt_view_key_hash, xt_view_key_equal);
    Builder builder = { .arena = arena, .outline = outline, .defined = defined };

    if (add_type(&builder, json, xt_view_of(""), root, error))
        return TRUE;
    if (builder.field)
        g_prefix_error(error, "in the field \"%s\", ", builder.field);
    return FALSE;
}
