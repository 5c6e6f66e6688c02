/* A decision is one line of JSON, followed by the contents that its steps point into. */
#include "xt-hudi-decision.h"
#include "xt-calendar.h"
#include "xt-copy.h"
#include "xt-hudi-config.h"
#include "xt-json-tree.h"
#include "xt-location.h"
#include "xt-number.h"

#define FORMAT 1
#define VERSIONS_FOLDER "versions"
#define VERSION_DIGITS 20
#define VERSION_FORMAT "%020" G_GINT64_FORMAT
#define STAGED_SUFFIX ".staged"
#define LARGEST_INLINE ((gsize)256 << 10)

typedef struct {
    XtHudiStepKind kind;
    char *path;
    char *staged;        /* the name of a file in the side folder, or NULL */
    gint64 offset, size; /* otherwise, its content within the decision's */
} Step;

static const char *const step_names[] = { "create", "replace", "delete", "retire" };

static void step_clear(gpointer data)
{
    Step *step = data;

    g_free(step->path);
    g_free(step->staged);
}

static XtHudiDecision *allocate(const XtTarget *target, gint64 version)
{
    XtHudiDecision *decision = g_new0(XtHudiDecision, 1);

    decision->target = target;
    decision->version = version;
    decision->steps = g_array_new(FALSE, FALSE, sizeof(Step));
    g_array_set_clear_func(decision->steps, step_clear);
    return decision;
}

XtHudiDecision *xt_hudi_decision_new(const XtCommit *commit, const char *time, const char *follows, gboolean anew)
{
    XtHudiDecision *decision = allocate(commit->target, commit->target->version + 1);

    decision->id = g_strdup(commit->id);
    decision->time = g_strdup(time);
    decision->follows = g_strdup(follows);
    decision->anew = anew;
    return decision;
}

void xt_hudi_decision_free(XtHudiDecision *decision)
{
    if (!decision)
        return;
    g_clear_pointer(&decision->staging, xt_output_free);
    xt_buffer_clear(&decision->contents);
    g_array_unref(decision->steps);
    g_free(decision->id);
    g_free(decision->time);
    g_free(decision->follows);
    g_free(decision);
}

static char *locate_version(const XtTarget *target, gint64 version)
{
    return xt_location_join(target->side_folder, VERSIONS_FOLDER "/" VERSION_FORMAT, version);
}

static char *locate_staged(const XtHudiDecision *decision, const Step *step)
{
    return xt_location_join(decision->target->side_folder, "%s", step->staged);
}

static char *locate_result(const XtHudiDecision *decision, const Step *step)
{
    return xt_location_join(decision->target->root, XT_HUDI_FOLDER "/%s", step->path);
}

void xt_hudi_decision_add(XtHudiDecision *decision, XtHudiStepKind kind, XtView content, const char *format, ...)
{
    Step step = { .kind = kind, .offset = (gint64)decision->contents.len, .size = (gint64)content.len };
    va_list args;

    va_start(args, format);
    step.path = g_strdup_vprintf(format, args);
    va_end(args);
    xt_buffer_put_view(&decision->contents, content);
    g_array_append_val(decision->steps, step);
}

static XtView inline_content(const XtHudiDecision *decision, const Step *step)
{
    return xt_view_slice(xt_buffer_view(&decision->contents), (gsize)step->offset, (gsize)step->size);
}

static gboolean start_staging(XtHudiDecision *decision, Step *step, GError **error)
{
    g_autofree char *location = NULL;

    step->staged =
        g_strdup_printf(VERSION_FORMAT "-%s-%u" STAGED_SUFFIX, decision->version, decision->id, decision->steps->len);
    location = locate_staged(decision, step);
    if (!(decision->staging = xt_output_new(decision->target->job, location, XT_WRITE_CREATE, error)))
        return FALSE;
    xt_output_bypass_cache(decision->staging);
    if (!xt_output_write(decision->staging, inline_content(decision, step), error))
        return FALSE;
    decision->contents.len = (gsize)step->offset;
    step->size = 0;
    return TRUE;
}

gboolean xt_hudi_decision_write(XtHudiDecision *decision, XtView bytes, GError **error)
{
    Step *step = &g_array_index(decision->steps, Step, decision->steps->len - 1);

    if (!decision->staging && (gsize)step->size + bytes.len > LARGEST_INLINE && !start_staging(decision, step, error))
        return FALSE;
    if (decision->staging)
        return xt_output_write(decision->staging, bytes, error);
    xt_buffer_put_view(&decision->contents, bytes);
    step->size += (gint64)bytes.len;
    return TRUE;
}

gboolean xt_hudi_decision_close(XtHudiDecision *decision, GError **error)
{
    g_autoptr(XtOutput) staging = g_steal_pointer(&decision->staging);

    return !staging || xt_output_finish(staging, error);
}

static void write_step(XtJsonWriter *json, const Step *step)
{
    xt_json_begin_object(json);
    xt_json_member_string(json, step_names[step->kind], step->path);
    if (step->staged)
        xt_json_member_string(json, "staged", step->staged);
    if (step->size) {
        xt_json_member_int64(json, "offset", step->offset);
        xt_json_member_int64(json, "size", step->size);
    }
    xt_json_end_object(json);
}

gboolean xt_hudi_decision_make(XtHudiDecision *decision, GError **error)
{
    g_autofree char *location = locate_version(decision->target, decision->version);
    g_auto(XtBuffer) out = { 0 };
    XtJsonWriter json = xt_json_writer(&out);

    xt_json_begin_object(&json);
    xt_json_member_int64(&json, "format", FORMAT);
    xt_json_member_string(&json, "id", decision->id);
    xt_json_member_string(&json, "time", decision->time);
    xt_json_member_string(&json, "follows", decision->follows);
    xt_json_member_bool(&json, "anew", decision->anew);
    xt_json_member_array(&json, "steps");
    for (guint i = 0; i < decision->steps->len; i++)
        write_step(&json, &g_array_index(decision->steps, Step, i));
    xt_json_end_array(&json);
    xt_json_end_object(&json);
    xt_json_end_line(&json);
    xt_buffer_put_view(&out, xt_buffer_view(&decision->contents));
    return xt_io_write(decision->target->job, location, xt_buffer_view(&out), XT_WRITE_CREATE, error);
}

static gboolean stays_inside(const char *path)
{
    g_autofree char *framed = g_strconcat("/", path, "/", NULL);

    return !strstr(framed, "/../") && !strstr(framed, "/./") && !strstr(framed, "//");
}

static gboolean read_step(XtHudiDecision *decision, JsonObject *object, GError **error)
{
    Step step = {
        .staged = g_strdup(xt_json_get_string(object, "staged", NULL)),
        .offset = xt_json_get_int64(object, "offset", 0),
        .size = xt_json_get_int64(object, "size", 0),
    };

    for (guint kind = 0; kind < G_N_ELEMENTS(step_names) && !step.path; kind++) {
        step.kind = (XtHudiStepKind)kind;
        step.path = g_strdup(xt_json_get_string(object, step_names[kind], NULL));
    }
    g_array_append_val(decision->steps, step);
    if (!step.path || !stays_inside(step.path) || (step.staged && !stays_inside(step.staged)) ||
        (guint64)step.offset > decision->contents.len ||
        (guint64)step.size > decision->contents.len - (guint64)step.offset)
        return xt_fail(error, XT_ERROR_CORRUPT, "step %u is malformed", decision->steps->len);
    return TRUE;
}

static gboolean parse(XtHudiDecision *decision, XtView content, GError **error)
{
    const char *line_end = content.len ? memchr(content.text, '\n', content.len) : NULL;
    g_autoptr(JsonObject) object = NULL;
    JsonArray *steps;
    gsize line_len;

    if (!line_end)
        return xt_fail(error, XT_ERROR_CORRUPT, "it is cut short");
    line_len = (gsize)(line_end - content.text) + 1;
    if (!(object = xt_json_parse_object(xt_view_slice(content, 0, line_len), error)))
        return FALSE;
    if (xt_json_get_int64(object, "format", FORMAT) > FORMAT)
        return xt_fail(error, XT_ERROR_REFUSED, "a newer xtkit wrote it; upgrade xtkit");
    xt_buffer_put_view(&decision->contents, xt_view_slice(content, line_len, content.len - line_len));
    decision->follows = g_strdup(xt_json_get_string(object, "follows", ""));
    decision->anew = xt_json_get_bool(object, "anew", FALSE);
    if (!(decision->time = g_strdup(xt_json_require_string(object, "time", error))))
        return FALSE;
    steps = xt_json_require_array(object, "steps", error);
    for (guint i = 0; i < xt_json_length(steps); i++) {
        if (!read_step(decision, xt_json_node_object(xt_json_element(steps, i)), error))
            return FALSE;
    }
    return steps != NULL;
}

XtHudiDecision *xt_hudi_decision_read(const XtTarget *target, gint64 version, GError **error)
{
    g_autofree char *location = locate_version(target, version);
    g_autoptr(GBytes) content = xt_io_read(target->job, location, error);
    g_autoptr(XtHudiDecision) decision = allocate(target, version);

    if (!content)
        return NULL;
    if (parse(decision, xt_view_of_bytes(content), error))
        return g_steal_pointer(&decision);
    g_prefix_error(error, "%s: ", location);
    return NULL;
}

static gboolean write_file(const XtHudiDecision *decision, const Step *step, const char *location, GError **error)
{
    XtWriteMode mode = step->kind == XT_HUDI_STEP_CREATE ? XT_WRITE_CREATE : XT_WRITE_REPLACE;
    g_autofree char *staged = step->staged ? locate_staged(decision, step) : NULL;
    XtJob *job = decision->target->job;
    g_autoptr(GError) failure = NULL;
    gboolean exists = FALSE;

    if (staged ? xt_io_copy(job, staged, location, mode, &failure)
               : xt_io_write(job, location, inline_content(decision, step), mode, &failure))
        return TRUE;
    /* Someone else has taken the step, and may have gone on to delete the staged file. */
    if (xt_error_is(failure, XT_ERROR_CONFLICT) ||
        (staged && xt_error_is(failure, XT_ERROR_NOT_FOUND) && xt_io_exists(job, location, &exists, NULL) && exists))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static gboolean take_step(const XtHudiDecision *decision, const Step *step, GError **error)
{
    g_autofree char *location = locate_result(decision, step);
    g_autoptr(GBytes) content = NULL;
    XtView text;

    if (step->kind == XT_HUDI_STEP_CREATE || step->kind == XT_HUDI_STEP_REPLACE)
        return write_file(decision, step, location, error);
    if (step->kind == XT_HUDI_STEP_RETIRE) {
        /* One that fails Hadoop's checksums may be why the table is written anew. */
        if (!xt_io_read_hint(decision->target->job, location, &content, error))
            return FALSE;
        if (!content)
            return TRUE;
        text = xt_view_of_bytes(content);
        if (text.len && memmem(text.data, text.len, decision->time, strlen(decision->time)))
            return TRUE;
    }
    return xt_io_delete(decision->target->job, location, error);
}

/* Whether others have finished it: its last file is there, or a later version is. */
static gboolean is_finished(const XtHudiDecision *decision, gboolean *finished, GError **error)
{
    const Step *last = &g_array_index(decision->steps, Step, decision->steps->len - 1);
    g_autofree char *location = locate_result(decision, last);

    return (last->kind != XT_HUDI_STEP_CREATE || xt_io_exists(decision->target->job, location, finished, error)) &&
           (*finished || xt_hudi_decision_exists(decision->target, decision->version + 1, finished, error));
}

gboolean xt_hudi_decision_finish(const XtHudiDecision *decision, GError **error)
{
    for (guint i = 0; i < decision->steps->len; i++) {
        const Step *step = &g_array_index(decision->steps, Step, i);
        gboolean risky = step->kind == XT_HUDI_STEP_REPLACE || step->kind == XT_HUDI_STEP_RETIRE;
        gboolean finished = FALSE;

        /* A slow finisher must not undo later steps, or bring back a commit that has expired. */
        if ((risky || i + 1 == decision->steps->len) && !is_finished(decision, &finished, error))
            return FALSE;
        if (finished)
            return TRUE;
        if (!take_step(decision, step, error))
            return FALSE;
    }
    return TRUE;
}

gboolean xt_hudi_decision_can_finish(const XtHudiDecision *decision, gboolean *can, GError **error)
{
    *can = TRUE;
    for (guint i = 0; *can && i < decision->steps->len; i++) {
        const Step *step = &g_array_index(decision->steps, Step, i);
        g_autofree char *staged = step->staged ? locate_staged(decision, step) : NULL;
        g_autofree char *result = locate_result(decision, step);

        if (staged && (!xt_io_exists(decision->target->job, staged, can, error) ||
                       (!*can && !xt_io_exists(decision->target->job, result, can, error))))
            return FALSE;
    }
    return TRUE;
}

gboolean xt_hudi_decision_exists(const XtTarget *target, gint64 version, gboolean *exists, GError **error)
{
    g_autofree char *location = locate_version(target, version);

    return xt_io_file_exists(target->job, location, exists, error);
}

gboolean xt_hudi_decision_is_spared(const XtTarget *target, gint64 version)
{
    g_autofree char *location = locate_version(target, version);

    return xt_io_spares(target->job, location);
}

/* Returns: the version that @name starts with, or -1. */
static gint64 version_of(const char *name)
{
    gint64 version;

    return strspn(name, "0123456789") == VERSION_DIGITS && g_str_has_prefix(name, "00") &&
                   xt_number_parse_int64(xt_view(name, VERSION_DIGITS), &version)
               ? version
               : -1;
}

static XtListing *list_versions(const XtTarget *target, GError **error)
{
    g_autofree char *folder = xt_location_join(target->side_folder, VERSIONS_FOLDER);

    return xt_io_list(target->job, folder, NULL, XT_LIST_NAMES, error);
}

gboolean xt_hudi_decision_find_last(const XtTarget *target, gint64 *version, GError **error)
{
    g_autoptr(XtListing) listing = list_versions(target, error);

    *version = -1;
    for (gsize i = 0; listing && i < listing->count; i++) {
        if (strlen(listing->entries[i].name) == VERSION_DIGITS)
            *version = MAX(*version, version_of(listing->entries[i].name));
    }
    return listing != NULL;
}

gboolean xt_hudi_decision_clear_staged(const XtTarget *target, GError **error)
{
    g_autoptr(XtListing) listing = xt_io_list(target->job, target->side_folder, NULL, XT_LIST_NAMES, error);

    for (gsize i = 0; listing && i < listing->count; i++) {
        const char *name = listing->entries[i].name;
        gint64 version = g_str_has_suffix(name, STAGED_SUFFIX) ? version_of(name) : -1;
        g_autofree char *location = xt_location_join(target->side_folder, "%s", name);

        if (version >= 0 && version <= target->version && !xt_io_delete(target->job, location, error))
            return FALSE;
    }
    return listing != NULL;
}

/* By the store's clock. A decision that is gone counts as old. */
static gboolean find_time(const XtTarget *target, const char *location, gint64 *ms, GError **error)
{
    g_autoptr(GError) failure = NULL;
    XtEntry entry = { 0 };

    if (!xt_io_stat(target->job, location, &entry, &failure) && !xt_error_is(failure, XT_ERROR_NOT_FOUND)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    *ms = entry.modified_ns / XT_NANOS_PER_MILLI;
    return TRUE;
}

gboolean xt_hudi_decision_expire(const XtTarget *target, GError **error)
{
    g_autofree char *newest = locate_version(target, target->version);
    g_autoptr(XtListing) listing = list_versions(target, error);
    gint64 now, made;

    if (!listing || !find_time(target, newest, &now, error))
        return FALSE;
    for (gsize i = 0; i < listing->count; i++) {
        gint64 version = version_of(listing->entries[i].name);
        g_autofree char *location = locate_version(target, version);

        if (version < 0 || version >= target->version)
            continue;
        if (!find_time(target, location, &made, error))
            return FALSE;
        if (now - made < XT_VERSION_GRACE_MS)
            break;
        if (!xt_io_delete(target->job, location, error))
            return FALSE;
    }
    return TRUE;
}
