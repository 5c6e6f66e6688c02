#include "xt-readers.h"

/* A name for several comes before theirs. */
static const struct {
    const char *name;
    XtReaders readers;
} known[] = {
    { "spark", XT_READER_SPARK },           { "spark34", XT_READER_SPARK_3_4 },   { "spark35", XT_READER_SPARK_3_5 },
    { "duckdb", XT_READER_DUCKDB },         { "delta-rs", XT_READER_DELTA_RS },   { "pyiceberg", XT_READER_PYICEBERG },
    { "hudi-rs", XT_READER_HUDI_RS },       { "trino", XT_READER_TRINO },         { "athena", XT_READER_ATHENA },
    { "redshift", XT_READER_REDSHIFT },     { "snowflake", XT_READER_SNOWFLAKE }, { "bigquery", XT_READER_BIGQUERY },
    { "databricks", XT_READER_DATABRICKS },
};

static gboolean parse_one(const char *name, XtReaders *readers, GError **error)
{
    g_autoptr(GString) choices = g_string_new(NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(known); i++) {
        if (strcmp(name, known[i].name) == 0) {
            *readers |= known[i].readers;
            return TRUE;
        }
        g_string_append_printf(choices, "%s%s", i ? ", " : "", known[i].name);
    }
    return xt_fail(error, XT_ERROR_USAGE, "\"%s\" is not a known reader; choose from %s", name, choices->str);
}

gboolean xt_readers_parse(const char *names, XtReaders *readers, GError **error)
{
    g_auto(GStrv) list = g_strsplit(names, ",", -1);

    *readers = 0;
    for (char **name = list; *name; name++)
        if (!parse_one(*name, readers, error))
            return FALSE;
    return TRUE;
}

char *xt_readers_describe(XtReaders readers)
{
    GString *names = g_string_new(NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(known); i++) {
        if ((readers & known[i].readers) != known[i].readers)
            continue;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", known[i].name);
        readers &= ~known[i].readers;
    }
    return g_string_free(names, FALSE);
}
