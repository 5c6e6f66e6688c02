/* xt-fuzz.h: what every fuzz target needs. A target defines xt_fuzz_run(), and aborts on a broken promise. */
#pragma once
#include <stdint.h>

#include "xt-buffer.h"
#include "xt-error.h"

/* Optional, and called once. Plugins can be loaded only now, since libFuzzer must know all code from the start. */
void xt_fuzz_prepare(void);
/* @input has exactly its size, so that ASan sees a read past it. */
void xt_fuzz_run(XtView input);

#define require(condition) ((condition) ? (void)0 : xt_fuzz_abort(#condition, __FILE__, __LINE__))

/* `if (passed(xt_call(&error), &error))`: requires a message with a failure and none without, and clears it. */
#define passed(call, error) xt_fuzz_passed(!!(call), (error), __FILE__, __LINE__)

G_NORETURN void xt_fuzz_abort(const char *promise, const char *file, int line);
void xt_fuzz_judge(gboolean ok, GError **error, const char *file, int line);

/* Inline, so that the analyzer sees what it returns. */
static inline gboolean xt_fuzz_passed(gboolean ok, GError **error, const char *file, int line)
{
    xt_fuzz_judge(ok, error, file, line);
    return ok;
}

/* Prints a line if XT_FUZZ_VERBOSE is set. */
void xt_fuzz_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Reads every byte, for ASan to check. */
void xt_fuzz_touch(XtView bytes);

/* Requires one line of JSON. A few bytes can rightly stand for billions of rows, so it fails with XT_ERROR_CANCELLED
 * after some thousands. It suits an XtJsonStream. */
gboolean xt_fuzz_take_json(XtView json, gpointer unused, GError **error);

/* libFuzzer's entry points. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
