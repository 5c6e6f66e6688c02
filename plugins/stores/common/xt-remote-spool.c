/* Collects the parts of an upload in a local file without a name. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "xt-remote.h"

typedef struct {
    int fd;
    GMappedFile *whole;
} Spool;

static gboolean fail_spool(const XtRemoteCall *call, const char *cause, GError **error)
{
    return xt_fail(error, XT_ERROR_IO, "cannot %s: no room for a copy in %s: %s; set TMPDIR to another folder",
                   call->action, g_get_tmp_dir(), cause);
}

gpointer xt_remote_begin_spool(const XtRemoteCall *call, XtWriteMode mode, GError **error)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "xtkit-XXXXXX", NULL);
    const Spool spool = { g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600) };

    if (spool.fd < 0) {
        fail_spool(call, g_strerror(errno), error);
        return NULL;
    }
    unlink(path);
    return g_memdup2(&spool, sizeof spool);
}

gboolean xt_remote_spool_part(const XtRemoteCall *call, gpointer upload, const XtRemotePart *part, GError **error)
{
    Spool *spool = upload;
    g_autoptr(GError) failure = NULL;

    for (gsize done = 0; done < part->bytes.len;) {
        gssize written = write(spool->fd, part->bytes.data + done, part->bytes.len - done);

        if (written < 0 && errno != EINTR)
            return fail_spool(call, g_strerror(errno), error);
        done += (gsize)MAX(written, 0);
    }
    return !part->is_last || (spool->whole = g_mapped_file_new_from_fd(spool->fd, FALSE, &failure)) ||
           fail_spool(call, failure->message, error);
}

XtView xt_remote_spooled(gpointer upload)
{
    const Spool *spool = upload;

    return xt_view(g_mapped_file_get_contents(spool->whole), g_mapped_file_get_length(spool->whole));
}

void xt_remote_end_spool(const XtRemoteCall *call, gpointer upload, gboolean completed)
{
    g_autofree Spool *spool = upload;

    g_clear_pointer(&spool->whole, g_mapped_file_unref);
    close(spool->fd);
}
