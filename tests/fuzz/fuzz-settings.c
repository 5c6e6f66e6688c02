/* The same text as each kind of configuration: the three YAML files, Hadoop's XML, AWS's profiles, and a command line
 * with a word on each line. */
#include "xt-arguments.h"
#include "xt-aws-private.h"
#include "xt-catalog-file.h"
#include "xt-dataset-file.h"
#include "xt-fuzz.h"
#include "xt-parts.h"
#include "xt-properties.h"
#include "xt-xtable-catalog.h"

static void check_yaml(XtView text)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) datasets = NULL, published = NULL;
    g_auto(XtSettings) flags = { .program = XT_PROGRAM_SYNC }, catalog = { 0 };
    g_autoptr(GError) error = NULL;

    datasets = xt_dataset_file_parse(text, &flags, warnings, &error);
    require(datasets ? datasets->len > 0 : g_str_has_prefix(error->message, "line "));
    passed(datasets, &error);
    published = xt_catalog_file_parse(text, &flags, &error);
    require(published ? published->len > 0 : g_str_has_prefix(error->message, "line "));
    passed(published, &error);
    passed(xt_xtable_read_iceberg_catalog(text, &catalog, &error), &error);
}

static void check_hadoop(XtView text)
{
    g_autoptr(GHashTable) properties = xt_properties_new();
    g_autoptr(GError) error = NULL;
    XtHttpSettings settings = { 0 };

    if (passed(xt_properties_read_hadoop(properties, text, &error), &error))
        passed(xt_http_settings_read(&settings, properties, &error), &error);
}

static void check_profiles(XtView text)
{
    g_autoptr(GHashTable) profiles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *copy = xt_view_dup(text);

    xt_aws_profiles_parse(profiles, copy, TRUE);
    xt_aws_profiles_parse(profiles, copy, FALSE);
}

static void check_arguments(XtView text, XtProgram program)
{
    g_auto(GStrv) words = xt_lines(text);
    g_auto(XtArguments) arguments = { .settings.program = program };
    g_autoptr(XtDataset) dataset = NULL;
    g_autoptr(GError) error = NULL;

    if (passed(xt_arguments_parse(&arguments, (const char *const *)words, &error), &error))
        passed(dataset = xt_dataset_new(&arguments.settings, &error), &error);
}

void xt_fuzz_run(XtView input)
{
    check_yaml(input);
    check_hadoop(input);
    check_profiles(input);
    /* Each unknown word costs a search for what was meant. */
    if (xt_view_has_prefix(input, "-")) {
        check_arguments(input, XT_PROGRAM_SYNC);
        check_arguments(input, XT_PROGRAM_INSPECT);
    }
}
