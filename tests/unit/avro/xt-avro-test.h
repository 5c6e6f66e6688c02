/* xt-avro-test.h: schemas in tests are written with ' for ", which spares the backslashes. */
#pragma once
#include "xt-avro-schema.h"
#include "xt-test.h"

static inline XtAvroSchema *try_schema(const char *text, GError **error)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');

    return xt_avro_schema_parse(xt_view_of(json), error);
}

static inline XtAvroSchema *parse_schema(const char *text)
{
    g_autoptr(GError) error = NULL;
    XtAvroSchema *schema = try_schema(text, &error);

    assert_ok(schema, error);
    return schema;
}

#define RECORD(name, fields) "{'type':'record','name':'" name "','fields':[" fields "]}"
#define FIELD(name, type) "{'name':'" name "','type':" type "}"
#define FIXED(name, size) "{'type':'fixed','name':'" name "','size':" size "}"
#define ARRAY(items) "{'type':'array','items':" items "}"
#define MAP(values) "{'type':'map','values':" values "}"
