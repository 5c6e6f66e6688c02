/* A container file, or a bare schema. Whatever can be decoded must be skipped to the same place. */
#include "xt-avro-decode.h"
#include "xt-avro-show.h"
#include "xt-fuzz.h"

#define MAX_RECORDS 200

static gboolean compare_record(XtCursor *records, const XtAvroType *type)
{
    g_auto(XtArena) arena = { 0 };
    g_auto(XtBuffer) json = { 0 };
    g_autoptr(GError) error = NULL;
    XtCursor skipper = *records;
    gboolean skipped = passed(xt_avro_skip(&skipper, type, &error), &error);
    const XtAvroValue *value = xt_avro_decode(records, type, &arena, &error);

    if (!passed(value, &error))
        return FALSE;
    require(skipped && skipper.pos == records->pos);
    xt_avro_put_json(&json, value);
    return xt_fuzz_take_json(xt_buffer_view(&json), NULL, NULL);
}

static void compare_records(XtAvroReader *reader)
{
    const XtAvroType *type = xt_avro_schema_root(xt_avro_reader_schema(reader));
    g_auto(XtBuffer) scratch = { 0 };
    g_autoptr(GError) error = NULL;
    guint done = 0;
    XtAvroBlock block;
    XtCursor records;

    while (passed(xt_avro_reader_next(reader, &block, &error), &error) && block.count > 0 &&
           passed(xt_avro_block_open(&block, &scratch, &records, &error), &error)) {
        for (gsize i = 0; i < block.count; i++)
            if (++done > MAX_RECORDS || !compare_record(&records, type))
                return;
        passed(xt_avro_block_finish(&block, &records, &error), &error);
    }
}

void xt_fuzz_run(XtView input)
{
    g_autoptr(XtAvroCache) cache = xt_avro_cache_new();
    g_autoptr(XtAvroReader) first = NULL, second = NULL;
    g_autoptr(XtAvroSchema) schema = NULL;
    g_auto(XtJsonStream) stream = { xt_fuzz_take_json };
    g_autoptr(GError) error = NULL;
    XtCursor as_datum = xt_cursor(input);

    if (!xt_avro_is_container(input) && passed(schema = xt_avro_schema_parse(input, &error), &error))
        compare_record(&as_datum, xt_avro_schema_root(schema));
    if (!passed(first = xt_avro_reader_new(input, cache, &error), &error))
        return;
    compare_records(first);
    require((second = xt_avro_reader_new(input, cache, NULL)));
    passed(xt_avro_dump(&stream, "file", second, NULL, NULL, &error), &error);
}
