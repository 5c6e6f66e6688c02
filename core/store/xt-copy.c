#include "xt-copy.h"

#include "xt-job-private.h"
#include "xt-local-store.h"

#define COPY_SIZE ((guint64)4 << 20)

static gboolean copy_file(XtJob *job, const char *from, const char *to, XtWriteMode mode, GError **error)
{
    g_autoptr(XtInput) input = xt_input_open(job, from, -1, error);
    g_autoptr(XtOutput) output = input ? xt_output_new(job, to, mode, error) : NULL;

    if (!output)
        return FALSE;
    for (guint64 done = 0, size = xt_input_size(input); done < size; done += COPY_SIZE) {
        g_autoptr(GBytes) piece = xt_input_read(input, done, MIN(COPY_SIZE, size - done), error);

        if (!piece || !xt_output_write(output, xt_view_of_bytes(piece), error))
            return FALSE;
    }
    return xt_output_finish(output, error);
}

static gboolean is_on_local_disk(XtJob *job, const char *location)
{
    XtStore store;

    return xt_job_find_store(job, location, &store, NULL) && store.ops == &xt_local_store_ops;
}

gboolean xt_io_copy(XtJob *job, const char *from, const char *to, XtWriteMode mode, GError **error)
{
    gboolean linked = FALSE;

    if (!xt_job_may_write(job, from, error) || !xt_job_may_write(job, to, error))
        return FALSE;
    if (mode == XT_WRITE_CREATE && is_on_local_disk(job, from) && is_on_local_disk(job, to) &&
        !xt_local_store_link(from, to, &linked, error)) {
        g_prefix_error(error, "%s: ", to);
        return FALSE;
    }
    return linked || copy_file(job, from, to, mode, error);
}
