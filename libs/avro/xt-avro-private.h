/* xt-avro-private.h: the three steps from a schema's text to its types. All that they make lies in @arena. */
#pragma once
#include "xt-arena.h"
#include "xt-avro-schema.h"
#include "xt-buffer.h"

/* Returns: the JSON document @text, borrowing from it; or NULL. It is at most XT_MAX_NESTING deep. */
const XtAvroAttribute *xt_avro_attribute_parse(XtView text, XtArena *arena, GError **error);

/* Makes the types that @json defines, leaving NULL wherever it refers to one by name. Appends to @outline the same
 * schema as Avro C can take it: with no attributes, and with every name in full and in plain letters. */
XT_CHECKED gboolean xt_avro_outline(const XtAvroAttribute *json, XtArena *arena, const XtAvroType **root,
                                    XtBuffer *outline, GError **error);

/* Has Avro C validate @outline, fills in the references as it resolved them, and works out the widths. */
XT_CHECKED gboolean xt_avro_resolve(XtView outline, XtArena *arena, const XtAvroType **root, GError **error);
