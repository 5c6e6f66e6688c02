/* The one place that calls Avro C. Its tree and ours have the same shape, and are walked side by side. */
#include <avro.h>

#include "xt-avro-private.h"
#include "xt-limits.h"

/* Avro C is not built for threads. */
static GMutex avro_c_lock;

typedef struct {
    XtArena *arena;
    GHashTable *named; /* from Avro C's type to ours */
} Resolver;

static void resolve(Resolver *resolver, avro_schema_t theirs, const XtAvroType *const *slot);

/* A record that holds itself sees its own width as -1, which is right, since it is then endless or behind a union. */
static void resolve_fields(Resolver *resolver, avro_schema_t theirs, XtAvroType *record)
{
    const XtAvroType **stored = xt_arena_new0(resolver->arena, const XtAvroType *, record->count + 1);
    gssize width = 0;

    record->stored = stored;
    for (guint i = 0; i < record->count; i++) {
        const XtAvroField *field = &record->fields[i];

        resolve(resolver, avro_schema_record_field_get_by_index(theirs, (int)i), &field->type);
        if (field->type->width != 0)
            *stored++ = field->type;
        width = width < 0 || field->type->width < 0 ? -1 : width + field->type->width;
    }
    record->width = width <= (gssize)XT_MAX_BLOCK_BYTES ? width : -1;
}

/* Nobody else sees the types yet, so they are not const to us. */
static void resolve(Resolver *resolver, avro_schema_t theirs, const XtAvroType *const *slot)
{
    XtAvroType *type = (XtAvroType *)*slot;

    if (is_avro_link(theirs)) {
        *(const XtAvroType **)slot = g_hash_table_lookup(resolver->named, avro_schema_link_target(theirs));
        return;
    }
    if (type->name)
        g_hash_table_insert(resolver->named, theirs, type);
    switch (type->kind) {
    case XT_AVRO_NULL:
        type->width = 0;
        break;
    case XT_AVRO_BOOLEAN:
        type->width = 1;
        break;
    case XT_AVRO_FLOAT:
        type->width = sizeof(float);
        break;
    case XT_AVRO_DOUBLE:
        type->width = sizeof(double);
        break;
    case XT_AVRO_RECORD:
        resolve_fields(resolver, theirs, type);
        break;
    case XT_AVRO_ARRAY:
        resolve(resolver, avro_schema_array_items(theirs), &type->items);
        break;
    case XT_AVRO_MAP:
        resolve(resolver, avro_schema_map_values(theirs), &type->items);
        break;
    case XT_AVRO_UNION:
        for (guint i = 0; i < type->count; i++)
            resolve(resolver, avro_schema_union_branch(theirs, (int)i), &type->branches[i]);
        break;
    default:
        break;
    }
}

gboolean xt_avro_resolve(XtView outline, XtArena *arena, const XtAvroType **root, GError **error)
{
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    Resolver resolver = { .arena = arena, .named = named };
    avro_schema_t theirs = NULL;
    gboolean valid;

    g_mutex_lock(&avro_c_lock);
    valid = avro_schema_from_json_length(outline.text, outline.len, &theirs) == 0;
    if (valid) {
        resolve(&resolver, theirs, root);
        avro_schema_decref(theirs);
    }
    g_mutex_unlock(&avro_c_lock);
    return valid || xt_fail(error, XT_ERROR_CORRUPT, "the Avro library does not accept it");
}
