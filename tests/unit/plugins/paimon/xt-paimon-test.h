/* xt-paimon-test.h: short ways to write schemas and binary rows. */
#pragma once
#include "xt-encoding.h"
#include "xt-paimon-schema.h"
#include "xt-test.h"

/* Returns: (transfer full): a schema file. The arguments are the insides of JSON, with ' for ". */
static inline char *xt_paimon_test_schema(int id, const char *fields, const char *partition, const char *key,
                                          const char *options)
{
    return g_strdelimit(
        g_strdup_printf("{'id':%d,'fields':[%s],'partitionKeys':[%s],'primaryKeys':[%s],'options':{%s}}", id, fields,
                        partition, key, options),
        "'", '"');
}

static inline XtPaimonSchema *xt_paimon_test_parse(const char *fields, const char *partition, const char *key,
                                                   const char *options, GError **error)
{
    g_autofree char *text = xt_paimon_test_schema(0, fields, partition, key, options);

    return xt_paimon_schema_parse(xt_view_of(text), error);
}

/* Returns: (transfer full): exactly the bytes that @hex spells, so that a sanitizer sees a read past them. */
static inline GBytes *xt_paimon_test_bytes(const char *hex)
{
    g_auto(XtBuffer) bytes = { 0 };

    assert_true(xt_hex_parse(&bytes, xt_view_of(hex)));
    return g_bytes_new(bytes.data, bytes.len);
}

/* The start of a row of one field that is not null. */
#define ONE_FIELD "000000010000000000000000"
