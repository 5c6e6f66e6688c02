#include "xt-checksums.h"
#include "xt-compress.h"
#include "xt-job-private.h"
#include "xt-limits.h"
#include "xt-local-store.h"
#include "xt-location.h"

#define OUTPUT_BUFFER_BYTES ((gsize)256 << 10)
#define READ_BACK_BYTES ((gsize)4 << 20)

static gboolean name_location(const char *location, GError **error)
{
    g_prefix_error(error, "%s: ", location);
    return FALSE;
}

/* Asks what a glance has listed. @known: (out) (nullable). Returns: FALSE with an error if it shows the file missing.
 */
static gboolean recall(XtJob *job, const char *location, XtEntry *entry, gboolean *known, GError **error)
{
    XtKnown answer = xt_job_overview(job) ? xt_overview_stat(xt_job_overview(job), location, entry) : XT_KNOWN_NOT;

    if (known)
        *known = answer != XT_KNOWN_NOT;
    return answer != XT_KNOWN_MISSING || xt_fail(error, XT_ERROR_NOT_FOUND, "%s: it does not exist", location);
}

void xt_io_expect(XtJob *job, const char *folder)
{
    XtOverview *overview = xt_job_overview(job);

    if (overview && !xt_location_is_local(xt_view_of(folder)) && !xt_overview_has(overview, folder))
        xt_overview_add(overview, folder, xt_io_list(job, folder, NULL, XT_LIST_DETAILS | XT_LIST_DEEP, NULL));
}

gboolean xt_io_spares(XtJob *job, const char *location)
{
    return xt_job_overview(job) && !xt_location_is_local(xt_view_of(location)) &&
           xt_overview_stat(xt_job_overview(job), location, &(XtEntry){ 0 }) == XT_KNOWN_NOT;
}

gboolean xt_io_stat(XtJob *job, const char *location, XtEntry *entry, GError **error)
{
    gboolean known;
    XtStore store;

    *entry = (XtEntry){ 0 };
    return xt_job_find_store(job, location, &store, error) && recall(job, location, entry, &known, error) &&
           (known || store.ops->stat(store.data, job, location, entry, error) || name_location(location, error));
}

/* Returns: TRUE if @failure says only that the file is missing. Takes @failure. */
static gboolean forgive_missing(GError *failure, GError **error)
{
    if (xt_error_is(failure, XT_ERROR_NOT_FOUND)) {
        g_error_free(failure);
        return TRUE;
    }
    g_propagate_error(error, failure);
    return FALSE;
}

gboolean xt_io_exists(XtJob *job, const char *location, gboolean *exists, GError **error)
{
    GError *failure = NULL;
    XtEntry entry;

    *exists = xt_io_stat(job, location, &entry, &failure);
    return *exists || forgive_missing(failure, error);
}

gboolean xt_io_file_exists(XtJob *job, const char *location, gboolean *exists, GError **error)
{
    g_autoptr(XtInput) input = NULL;
    GError *failure = NULL;

    if (xt_location_is_local(xt_view_of(location)))
        return xt_io_exists(job, location, exists, error);
    input = xt_input_open(job, location, -1, &failure);
    *exists = input != NULL;
    return *exists || forgive_missing(failure, error);
}

GBytes *xt_io_read_unchecked(XtJob *job, const char *location, GError **error)
{
    GBytes *content;
    XtStore store;

    if (!xt_job_find_store(job, location, &store, error) || !recall(job, location, &(XtEntry){ 0 }, NULL, error))
        return NULL;
    if ((content = xt_overview_content(xt_job_overview(job), location)))
        return content;
    if ((content = store.ops->read(store.data, job, location, XT_MAX_DOCUMENT_BYTES, error)))
        xt_overview_keep(xt_job_overview(job), location, content);
    else
        name_location(location, error);
    return content;
}

GBytes *xt_io_read(XtJob *job, const char *location, GError **error)
{
    g_autoptr(GBytes) content = xt_io_read_unchecked(job, location, error);
    g_autoptr(XtChecksums) checksums = content ? xt_checksums_open(location) : NULL;

    if (!checksums || (xt_checksums_check_size(checksums, g_bytes_get_size(content), error) &&
                       xt_checksums_check(checksums, 0, xt_view_of_bytes(content), error)))
        return g_steal_pointer(&content);
    name_location(location, error);
    return NULL;
}

gboolean xt_io_read_hint(XtJob *job, const char *location, GBytes **content, GError **error)
{
    GError *failure = NULL;

    *content = xt_io_read(job, location, &failure);
    if (xt_error_is(failure, XT_ERROR_CORRUPT)) {
        g_clear_error(&failure);
        *content = g_bytes_new_static("", 0);
    }
    return *content || forgive_missing(failure, error);
}

gboolean xt_io_read_optional(XtJob *job, const char *location, GBytes **content, GError **error)
{
    GError *failure = NULL;

    *content = xt_io_read(job, location, &failure);
    return *content || forgive_missing(failure, error);
}

gboolean xt_io_delete(XtJob *job, const char *location, GError **error)
{
    XtStore store;

    return xt_job_may_write(job, location, error) && xt_job_find_store(job, location, &store, error) &&
           (store.ops->remove(store.data, job, location, error) || name_location(location, error));
}

struct XtInput {
    XtJob *job;
    const XtStoreOps *ops;
    gpointer handle;
    guint64 size;
    XtChecksums *checksums; /* NULL unless it is verified and has any */
    char location[];
};

XtInput *xt_input_open(XtJob *job, const char *location, gint64 size, GError **error)
{
    gsize location_size = strlen(location) + 1;
    gpointer handle;
    XtEntry listed = { .size = -1 };
    XtInput *input;
    XtStore store;

    if (!xt_job_find_store(job, location, &store, error) || !recall(job, location, &listed, NULL, error))
        return NULL;
    if (size < 0)
        size = listed.size;
    if (!(handle = store.ops->open_input(store.data, job, location, &size, error))) {
        name_location(location, error);
        return NULL;
    }
    input = g_malloc(sizeof *input + location_size);
    *input = (XtInput){ job, store.ops, handle, (guint64)size };
    memcpy(input->location, location, location_size);
    return input;
}

gboolean xt_input_verify(XtInput *input, GError **error)
{
    if (!input->checksums)
        input->checksums = xt_checksums_open(input->location);
    return !input->checksums || xt_checksums_check_size(input->checksums, input->size, error) ||
           name_location(input->location, error);
}

guint64 xt_input_size(const XtInput *input)
{
    return input->size;
}

static GBytes *read_range(XtInput *input, guint64 offset, gsize len, GError **error)
{
    g_autofree guint8 *bytes = g_malloc(MAX(len, 1));

    if (len > 0 && (!input->ops->read_input(input->handle, offset, bytes, len, error) ||
                    (input->checksums && !xt_checksums_check(input->checksums, offset, xt_view(bytes, len), error)))) {
        name_location(input->location, error);
        return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&bytes), len);
}

static GBytes *read_whole_chunks(XtInput *input, guint64 offset, gsize len, GError **error)
{
    const guint32 chunk = xt_checksums_chunk_size(input->checksums);
    const guint64 start = offset / chunk * chunk, end = MIN((offset + len + chunk - 1) / chunk * chunk, input->size);
    g_autoptr(GBytes) chunks = read_range(input, start, end - start, error);

    return chunks ? g_bytes_new_from_bytes(chunks, offset - start, len) : NULL;
}

GBytes *xt_input_read(XtInput *input, guint64 offset, gsize len, GError **error)
{
    XtOverview *overview = len == input->size && !input->checksums ? xt_job_overview(input->job) : NULL;
    g_autoptr(GBytes) kept = xt_overview_content(overview, input->location);
    GBytes *content;

    if (!xt_job_check(input->job, error))
        return NULL;
    if (offset > input->size || len > input->size - offset) {
        xt_fail(error, XT_ERROR_CORRUPT,
                "%s: %zu bytes at offset %" G_GUINT64_FORMAT " are too many for a file of %" G_GUINT64_FORMAT " bytes",
                input->location, len, offset, input->size);
        return NULL;
    }
    if (len > XT_MAX_DOCUMENT_BYTES) {
        xt_fail(error, XT_ERROR_CORRUPT, "%s: the part at offset %" G_GUINT64_FORMAT " " XT_PAST_DOCUMENT,
                input->location, offset);
        return NULL;
    }
    if (kept && g_bytes_get_size(kept) == len)
        return g_steal_pointer(&kept);
    content = (input->checksums && len > 0 ? read_whole_chunks : read_range)(input, offset, len, error);
    if (content)
        xt_overview_keep(overview, input->location, content);
    return content;
}

GBytes *xt_input_read_func(gpointer input, guint64 offset, gsize len, GError **error)
{
    return xt_input_read(input, offset, len, error);
}

void xt_input_free(XtInput *input)
{
    if (!input)
        return;
    input->ops->close_input(input->handle);
    xt_checksums_free(input->checksums);
    g_free(input);
}

struct XtOutput {
    XtJob *job;
    char *location;
    XtWriteMode mode;
    const XtStoreOps *ops;
    gpointer handle;
    XtBuffer pending;
    guint64 size;
    guint32 crc; /* to recognise our own bytes if the store's answer is lost */
};

XtOutput *xt_output_new(XtJob *job, const char *location, XtWriteMode mode, GError **error)
{
    XtOutput *output;
    gpointer handle;
    XtStore store;

    if (!xt_job_may_write(job, location, error) || !xt_job_find_store(job, location, &store, error))
        return NULL;
    if (!(handle = store.ops->open_output(store.data, job, location, mode, error))) {
        name_location(location, error);
        return NULL;
    }
    output = g_new(XtOutput, 1);
    *output = (XtOutput){ job, g_strdup(location), mode, store.ops, handle };
    return output;
}

void xt_output_bypass_cache(XtOutput *output)
{
    if (output->ops == &xt_local_store_ops && output->size == 0)
        xt_local_store_bypass_cache(output->handle);
}

static gboolean pass_on(XtOutput *output, XtView bytes, GError **error)
{
    return bytes.len == 0 || output->ops->write_output(output->handle, bytes, error) ||
           name_location(output->location, error);
}

static gboolean flush(XtOutput *output, GError **error)
{
    XtView pending = xt_buffer_view(&output->pending);

    output->pending.len = 0;
    return xt_job_check(output->job, error) && pass_on(output, pending, error);
}

gboolean xt_output_write(XtOutput *output, XtView bytes, GError **error)
{
    if (bytes.len == 0)
        return TRUE;
    output->size += bytes.len;
    output->crc = xt_crc32(output->crc, bytes);
    if (bytes.len >= OUTPUT_BUFFER_BYTES)
        return flush(output, error) && pass_on(output, bytes, error);
    xt_buffer_put_view(&output->pending, bytes);
    return output->pending.len < OUTPUT_BUFFER_BYTES || flush(output, error);
}

guint64 xt_output_size(const XtOutput *output)
{
    return output->size;
}

/* Returns: FALSE if the file cannot be read, which leaves the question open. */
static gboolean read_back(const XtOutput *output, gboolean *is_ours)
{
    g_autoptr(XtInput) input = xt_input_open(output->job, output->location, -1, NULL);
    guint32 crc = 0;

    if (!input)
        return FALSE;
    for (guint64 offset = 0; input->size == output->size && offset < input->size; offset += READ_BACK_BYTES) {
        g_autoptr(GBytes) part = xt_input_read(input, offset, MIN(READ_BACK_BYTES, input->size - offset), NULL);

        if (!part)
            return FALSE;
        crc = xt_crc32(crc, xt_view_of_bytes(part));
    }
    *is_ours = input->size == output->size && crc == output->crc;
    return TRUE;
}

gboolean xt_output_finish(XtOutput *output, GError **error)
{
    g_autoptr(GError) failure = NULL;
    gboolean is_ours;

    if (!flush(output, error))
        return FALSE;
    if (output->ops->finish_output(output->handle, &failure))
        return TRUE;
    if (xt_error_is(failure, XT_ERROR_OUTCOME_UNKNOWN) && read_back(output, &is_ours)) {
        if (is_ours)
            return TRUE;
        if (output->mode == XT_WRITE_CREATE)
            failure->code = XT_ERROR_CONFLICT;
    }
    g_propagate_error(error, g_steal_pointer(&failure));
    return name_location(output->location, error);
}

void xt_output_free(XtOutput *output)
{
    if (!output)
        return;
    output->ops->close_output(output->handle);
    xt_buffer_clear(&output->pending);
    g_free(output->location);
    g_free(output);
}

gboolean xt_io_write(XtJob *job, const char *location, XtView content, XtWriteMode mode, GError **error)
{
    g_autoptr(XtOutput) output = xt_output_new(job, location, mode, error);

    return output && xt_output_write(output, content, error) && xt_output_finish(output, error);
}
