/* The replies of stores and of the servers that give credentials, and the files and settings that lead there
 * (xt-sandbox.h). The head has options, as NAME=VALUE lines, and after them a step on each line: "VERB LOCATION". */
#include "xt-fuzz.h"
#include "xt-job-private.h"
#include "xt-loader.h"
#include "xt-parts.h"
#include "xt-plugin.h"

/* Larger than one part, so that it is an upload. */
#define UPLOAD_BYTES (((gsize)8 << 20) + 1)
#define RANGE_BYTES 16

void xt_fuzz_prepare(void)
{
    g_auto(GStrv) names = xt_loader_names(XT_PLUGIN_STORE);

    for (char **name = names; *name; name++)
        xt_loader_load_store(*name, NULL);
}

/* Hashing an upload would take longer than a thousand other inputs. */
XT_API void g_checksum_update(GChecksum *checksum, const guchar *data, gssize length)
{
}

/* The next part is then sent by the thread that fills it. */
XT_API GThread *g_thread_try_new(const char *name, GThreadFunc func, gpointer data, GError **error)
{
    return NULL;
}

static gboolean list(XtJob *job, const char *folder, XtListFlags flags, GError **error)
{
    g_autoptr(XtListing) listing = xt_io_list(job, folder, flags & XT_LIST_DEEP ? NULL : "0", flags, error);

    for (gsize i = 0; listing && i < listing->count; i++) {
        const XtEntry *entry = &listing->entries[i];

        xt_fuzz_note("listed %s", entry->name);
        require(*entry->name && strcmp(entry->name, "..") != 0 && (entry->is_folder || entry->size >= 0));
        require((flags & XT_LIST_DEEP) || !strchr(entry->name, '/'));
    }
    return listing != NULL;
}

static gboolean read_ranges(XtJob *job, const char *location, gint64 size, GError **error)
{
    g_autoptr(XtInput) input = xt_input_open(job, location, size, error);

    for (guint64 part = 3; input && part-- > 0;) {
        guint64 offset = xt_input_size(input) / 3 * part;
        g_autoptr(GBytes) bytes = xt_input_read(input, offset, MIN(xt_input_size(input) - offset, RANGE_BYTES), error);

        if (!bytes)
            return FALSE;
    }
    return input != NULL;
}

static gboolean run_step(XtJob *job, const char *verb, const char *location, GError **error)
{
    static guint8 zeroes[UPLOAD_BYTES];
    g_autoptr(GBytes) content = NULL;
    XtEntry entry;

    if (strcmp(verb, "stat") == 0)
        return xt_io_stat(job, location, &entry, error);
    if (strcmp(verb, "list") == 0 || strcmp(verb, "walk") == 0)
        return list(job, location, *verb == 'w' ? XT_LIST_DETAILS | XT_LIST_DEEP : XT_LIST_DETAILS, error);
    if (strcmp(verb, "ranges") == 0 || strcmp(verb, "sized") == 0)
        return read_ranges(job, location, *verb == 's' ? 3 * RANGE_BYTES : -1, error);
    if (strcmp(verb, "create") == 0)
        return xt_io_write(job, location, xt_view_of("content"), XT_WRITE_CREATE, error);
    if (strcmp(verb, "upload") == 0)
        return xt_io_write(job, location, xt_view(zeroes, sizeof zeroes), XT_WRITE_REPLACE, error);
    if (strcmp(verb, "delete") == 0)
        return xt_io_delete(job, location, error);
    content = xt_io_read(job, location, error);
    return content != NULL;
}

void xt_fuzz_run(XtView input)
{
    g_autoptr(GArray) parts = xt_parts_split(input);
    g_auto(GStrv) lines = xt_lines(xt_part(parts, 0)->content);
    g_autoptr(XtContext) context = xt_context_new(1);
    g_autoptr(XtRequest) request = xt_request_new();
    g_autoptr(XtJob) job = xt_job_new(context, request, NULL, NULL);

    for (char **line = lines; *line; line++) {
        gboolean is_option = strcspn(*line, "=") < strcspn(*line, " ");
        g_auto(GStrv) pair = g_strsplit(*line, is_option ? "=" : " ", 2);
        g_autofree char *location = NULL;
        g_autoptr(GError) error = NULL;

        if (g_strv_length(pair) < 2 || **line == '$')
            continue;
        if (is_option)
            passed(xt_request_set(request, pair[0], pair[1], &error), &error);
        else if ((location = xt_location_new(NULL, pair[1], NULL)) && !xt_location_is_local(xt_view_of(location)))
            passed(run_step(job, pair[0], location, &error), &error);
    }
}
