#include "xt-hudi-config.h"
#include "xt-hudi-name.h"
#include "xt-test.h"

#define NAMED "hoodie.table.name=t\n"

typedef struct {
    const char *name, *text, *want;
} SyntaxCase;

static const SyntaxCase syntax_cases[] = {
    { "escaped separators", "k=ts\\:TIMESTAMP,a\\=b", "ts:TIMESTAMP,a=b" },
    { "colon and blanks", "  k :  v ", "v " },
    { "blank as separator", "k v=w", "v=w" },
    { "comments", "#k=no\\\nk=yes\n!k=no", "yes" },
    { "continued line", "k=a\\\r\n   b\\\\\nother=c", "ab\\" },
    { "backslash at the end", "k=a\\", "a" },
    { "control characters", "k=\\t\\n\\q", "\t\nq" },
    { "Latin-1 and a surrogate pair", "k=\xe9\\u00e9\\uD83D\\uDE00", "éé😀" },
    { "the last one wins", "k=a\rk=b", "b" },
};

static void test_syntax(void **state)
{
    const SyntaxCase *c = *state;
    g_autofree char *text = g_strconcat(NAMED, c->text, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(XtHudiConfig) config = xt_hudi_config_parse(xt_view_of(text), &error);
    g_autoptr(XtHudiConfig) again = NULL;
    g_auto(XtBuffer) written = { 0 };

    assert_ok(config, error);
    assert_string_equal(xt_hudi_config_get(config, "k", ""), c->want);
    xt_buffer_put_text(&written, NAMED);
    xt_hudi_config_put(&written, "k", c->want);
    assert_ok(again = xt_hudi_config_parse(xt_buffer_view(&written), &error), error);
    assert_string_equal(xt_hudi_config_get(again, "k", ""), c->want);
}

typedef struct {
    const char *name, *text;
    const char *want; /* the timeline's folder, or part of the error */
    gint code;        /* -1: none */
} ConfigCase;

static const ConfigCase config_cases[] = {
    { "version 6", "hoodie.table.name=hudi_dimCustomer\nhoodie.table.checksum=4138190594\nhoodie.table.version=6",
      ".hoodie", -1 },
    { "version 9", NAMED "hoodie.table.version=9", ".hoodie/timeline", -1 },
    { "version 10", NAMED "hoodie.table.version=10", "too new", XT_ERROR_REFUSED },
    { "empty", "", "cut short", XT_ERROR_CORRUPT },
    { "wrong checksum", NAMED "hoodie.table.checksum=1", "checksum", XT_ERROR_CORRUPT },
    { "version is no number", NAMED "hoodie.table.version=six", "not a number", XT_ERROR_CORRUPT },
    { "unknown type", NAMED "hoodie.table.type=MERGE_ON", "unknown", XT_ERROR_CORRUPT },
    { "short escape", NAMED "k=\\u12", "escape", XT_ERROR_CORRUPT },
    { "half a surrogate pair", NAMED "k=\\uD83Dx", "escape", XT_ERROR_CORRUPT },
    { "timeline outside", NAMED "hoodie.table.version=8\nhoodie.timeline.path=../..", "leaves", XT_ERROR_CORRUPT },
};

static void test_config(void **state)
{
    const ConfigCase *c = *state;
    g_autoptr(GError) error = NULL;
    g_autoptr(XtHudiConfig) config = xt_hudi_config_parse(xt_view_of(c->text), &error);

    if (c->code >= 0) {
        assert_error(error, (XtError)c->code, c->want);
        return;
    }
    assert_ok(config, error);
    assert_string_equal(config->timeline, c->want);
}

typedef struct {
    const char *name;
    XtHudiNameKind kind;
    const char *file_id, *time, *subfolder;
} NameCase;

static const NameCase name_cases[] = {
    { "ab-0_1-2-3_20240501.parquet", XT_HUDI_NAME_BASE, "ab-0", "20240501", "" },
    { ".ab-0_20240501.log.12_1-0-1", XT_HUDI_NAME_LOG, "ab-0", "20240501", "" },
    { ".ab-0_20240501.log.1", XT_HUDI_NAME_LOG, "ab-0", "20240501", "" },
    { ".ab-0_20240501.log.1_1-0-1.cdc", XT_HUDI_NAME_CHANGE_LOG, "ab-0", "20240501", "" },
    { "part_0_1.parquet_20240501_hudiext", XT_HUDI_NAME_EXTERNAL, "part_0_1.parquet", "20240501", "" },
    { "a.parquet_20240501_fg%3Dbucket_0_hudiext", XT_HUDI_NAME_EXTERNAL, "a.parquet", "20240501", "bucket_0" },
    { "a_b_fg%3Db.parquet_20240501_hudiext", XT_HUDI_NAME_EXTERNAL, "a_b_fg%3Db.parquet", "20240501", "" },
    { "..ab-0_20240501.log.1_1-0-1.crc", XT_HUDI_NAME_OTHER, "", "", "" },
    { ".ab-0_1-2-3_20240501.parquet.crc", XT_HUDI_NAME_OTHER, "", "", "" },
    { "ab-0_1-2-3_20240501.parquet._COPYING_", XT_HUDI_NAME_OTHER, "", "", "" },
    { "part-00000.snappy.parquet", XT_HUDI_NAME_OTHER, "", "", "" },
    { ".hoodie_partition_metadata.parquet", XT_HUDI_NAME_OTHER, "", "", "" },
    { "_hudiext", XT_HUDI_NAME_OTHER, "", "", "" },
};

static void test_name(void **state)
{
    const NameCase *c = *state;
    XtHudiName name = xt_hudi_name_parse(xt_view_of(c->name));

    assert_int_equal(name.kind, c->kind);
    assert_view(name.file_id, c->file_id);
    assert_view(name.time, c->time);
    assert_view(name.subfolder, c->subfolder);
}

int main(void)
{
    return xt_test_run_cases(syntax_cases, test_syntax) + xt_test_run_cases(config_cases, test_config) +
           xt_test_run_cases(name_cases, test_name);
}
