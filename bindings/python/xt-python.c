/* The library that the Python package loads. It brings libxtkit with it, and adds xt-sync's reader of dataset files. */
#include "xt-arguments.h"
#include "xt-dataset-file.h"
#include "xt-json-writer.h"

/* Reads @text as `xt-sync WORDS` would read the file that those words name.
 * Returns: (transfer full): JSON with the "warnings", and the "datasets", each with its options for xt_request_set().
 * Fails with XT_ERROR_USAGE. */
XT_API char *xt_python_read_datasets(const char *const *words, const char *text, gsize len, GError **error);

static gboolean write_option(gpointer json, const char *option, const char *value, GError **error)
{
    xt_json_member_string(json, option, value);
    return TRUE;
}

char *xt_python_read_datasets(const char *const *words, const char *text, gsize len, GError **error)
{
    g_auto(XtArguments) arguments = { .settings.program = XT_PROGRAM_SYNC };
    g_autoptr(GPtrArray) datasets = NULL;
    g_auto(XtBuffer) out = { 0 };
    XtJsonWriter json = xt_json_writer(&out);

    if (!xt_arguments_parse(&arguments, words, error) ||
        !(datasets = xt_dataset_file_parse(xt_view(text, len), &arguments.settings, arguments.warnings, error)))
        return NULL;
    xt_json_begin_object(&json);
    xt_json_member_array(&json, "warnings");
    for (guint i = 0; i < arguments.warnings->len; i++)
        xt_json_write_string(&json, arguments.warnings->pdata[i]);
    xt_json_end_array(&json);
    xt_json_member_array(&json, "datasets");
    for (guint i = 0; i < datasets->len; i++) {
        xt_json_begin_object(&json);
        if (!xt_settings_each(&((const XtDataset *)datasets->pdata[i])->settings, write_option, &json, error))
            return NULL;
        xt_json_end_object(&json);
    }
    xt_json_end_array(&json);
    xt_json_end_object(&json);
    return xt_buffer_steal_text(&out);
}
