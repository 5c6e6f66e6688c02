/* Syncs one table on one thread, through a store that fails at a given operation.
 *
 *     xt-faulty-sync error|lost-answer|full-disk once|for-good NUMBER [OPTION VALUE]...
 *
 * Prints {"struck": whether the sync got as far as that operation, "result": what xt_sync() returned}. */
#include <stdio.h>

#include "xt-faulty-store.h"
#include "xt-number.h"

#define FIXED_ARGUMENTS 4
#define USAGE_STATUS 2

static gboolean parse_arguments(int argc, char **argv, XtFaultyStore *store, XtRequest *request, GError **error)
{
    static const char *const faults[] = { "error", "lost-answer", "full-disk" };
    guint fault = 0;
    guint64 at;

    while (argc > 1 && fault < G_N_ELEMENTS(faults) && strcmp(argv[1], faults[fault]) != 0)
        fault++;
    if (argc < FIXED_ARGUMENTS || argc % 2 != 0 || fault == G_N_ELEMENTS(faults))
        return xt_fail(error, XT_ERROR_USAGE, "wrong arguments");
    if (!xt_number_parse_unsigned(xt_view_of(argv[3]), 10, 1, G_MAXUINT, &at))
        return xt_fail(error, XT_ERROR_USAGE, "%s is not the number of a call", argv[3]);
    *store = (XtFaultyStore){ .fault = fault, .at = (guint)at, .for_good = strcmp(argv[2], "for-good") == 0 };
    for (int i = FIXED_ARGUMENTS; i < argc; i += 2)
        if (!xt_request_set(request, argv[i], argv[i + 1], error))
            return FALSE;
    return TRUE;
}

int main(int argc, char **argv)
{
    XtFaultyStore store;
    g_autoptr(XtContext) context = xt_context_new(1);
    g_autoptr(XtRequest) request = xt_request_new();
    g_autoptr(XtResult) result = NULL;
    g_autoptr(GError) error = NULL;
    g_autofree char *json = NULL;

    if (!parse_arguments(argc, argv, &store, request, &error)) {
        g_printerr("xt-faulty-sync: %s\n", error->message);
        return USAGE_STATUS;
    }
    store.inner = xt_context_set_store(context, "file", (XtStore){ &xt_faulty_store_ops, &store });
    result = xt_sync(context, request, NULL, NULL);
    json = xt_result_to_json(result);
    printf("{\"struck\":%s,\"result\":%s}\n", store.seen >= store.at ? "true" : "false", json);
    return 0;
}
