#include "xt-fuzz.h"

#include <stdio.h>
#include <stdlib.h>

#include "xt-json-reader.h"
#include "xt-sandbox.h"

#define JSON_OBJECTS_PER_INPUT 2000
#define JSON_BYTES_PER_INPUT ((gsize)1 << 20)

static gboolean is_verbose;
static gsize json_objects, json_bytes;

void xt_fuzz_abort(const char *promise, const char *file, int line)
{
    fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, promise);
    abort();
}

void xt_fuzz_judge(gboolean ok, GError **error, const char *file, int line)
{
    if (*error)
        xt_fuzz_note("%s:%d: %s", file, line, (*error)->message);
    if (ok ? *error != NULL : !*error || !*(*error)->message)
        xt_fuzz_abort(ok ? "a success has no error" : "a failure has a message", file, line);
    g_clear_error(error);
}

void xt_fuzz_note(const char *format, ...)
{
    va_list args;

    if (!is_verbose)
        return;
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
}

void xt_fuzz_touch(XtView bytes)
{
    /* ASan checks all the range of memchr() that was searched. */
    for (gsize done = 0; done < bytes.len;) {
        const guint8 *volatile found = memchr(bytes.data + done, 0xa5, bytes.len - done);

        done = found ? (gsize)(found - bytes.data) + 1 : bytes.len;
    }
}

gboolean xt_fuzz_take_json(XtView json, gpointer unused, GError **error)
{
    g_autoptr(GError) fault = NULL;

    /* Output may be a little deeper than the deepest input, which our own reader does not take. */
    if (!xt_json_validate(json, &fault) && !strstr(fault->message, "levels deep")) {
        xt_fuzz_note("%.*s", XT_VIEW_ARGS(json));
        xt_fuzz_abort(fault->message, __FILE__, __LINE__);
    }
    require(!memchr(json.data, '\n', json.len));
    json_bytes += json.len;
    return (++json_objects < JSON_OBJECTS_PER_INPUT && json_bytes < JSON_BYTES_PER_INPUT) ||
           xt_fail(error, XT_ERROR_CANCELLED, "that is enough output");
}

__attribute__((weak)) void xt_fuzz_prepare(void)
{
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    is_verbose = g_getenv("XT_FUZZ_VERBOSE") != NULL;
    /* GLib only warns of a broken precondition, or of an error that is set twice. */
    g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
    xt_sandbox_open();
    xt_sandbox_reset(xt_view_of(""));
    xt_fuzz_prepare();
    xt_sandbox_end_loading();
    xt_sandbox_reset((XtView){ 0 });
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_objects = json_bytes = 0;
    xt_sandbox_reset(xt_view(data, size));
    xt_fuzz_run(xt_view(data, size));
    xt_sandbox_reset((XtView){ 0 });
    return 0;
}
