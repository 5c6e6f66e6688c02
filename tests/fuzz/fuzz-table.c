/* Whole tables in memory, through the public interface. The head of the input has options, as NAME=VALUE lines. Each
 * part (xt-parts.h) is a file, by its path from the table's root, or else a step:
 *
 *   !sync     syncs, with the options in the part too
 *   !verify   compares the formats
 *   !list     lists the tables of a catalog, whose replies are parts too (xt-sandbox.h)
 *   !inspect  asks for the subject on each line
 *   !dump     dumps each file so far
 *   !print    prints all files as parts, to make seeds with what a sync wrote
 *   !remove   deletes the file on each line */
#include <stdio.h>

#include "xt-cursor.h"
#include "xt-fuzz.h"
#include "xt-memory-store.h"
#include "xt-parts.h"

typedef struct {
    XtContext *context;
    XtMemoryStore *store;
    XtRequest *request;
    char *root;
    GPtrArray *files;
} Run;

/* No store is loaded, so no location in the input leads anywhere but to memory. */
void xt_fuzz_prepare(void)
{
    static const char *const catalogs[] = { "thrift://127.0.0.1", "glue://", "http://127.0.0.1" };
    g_autoptr(XtContext) context = xt_context_new(1);
    g_autoptr(XtMemoryStore) store = xt_memory_store_new(context);
    g_autoptr(XtRequest) request = xt_request_new();
    g_autoptr(GError) error = NULL;

    /* The search for a table loads every format. */
    xt_memory_store_put(store, "/t/file", xt_view_of(""));
    require(xt_request_set(request, "basepath", "/t", NULL));
    require(!passed(xt_inspect(context, request, "schema", NULL, NULL, NULL, &error), &error));
    for (gsize i = 0; i < G_N_ELEMENTS(catalogs); i++) {
        g_autoptr(XtRequest) named = xt_request_new();

        require(xt_request_set(named, "table", "db.*", NULL) && xt_request_set(named, "catalog", catalogs[i], NULL));
        require(!passed(xt_list_tables(context, named, &error), &error));
    }
}

static void set_options(XtRequest *request, XtView text, char **root)
{
    g_auto(GStrv) lines = xt_lines(text);

    for (char **line = lines; *line; line++) {
        g_auto(GStrv) pair = g_strsplit(*line, "=", 2);
        g_autoptr(GError) error = NULL;

        if (g_strv_length(pair) == 2 && passed(xt_request_set(request, pair[0], pair[1], &error), &error) && root &&
            strcmp(pair[0], "basepath") == 0) {
            g_free(*root);
            *root = xt_location_new("/", pair[1], NULL);
        }
    }
}

/* A step that names its table in a catalog takes no options from the head. */
static XtRequest *new_request(const Run *run, XtView options)
{
    XtRequest *request = xt_view_has_prefix(options, "table=") ? xt_request_new() : xt_request_copy(run->request);

    set_options(request, options, NULL);
    return request;
}

static void take_event(const XtEvent *event, gpointer unused)
{
    require(event->text && *event->text);
}

static gboolean take_record(const char *json, gpointer unused)
{
    return xt_fuzz_take_json(xt_view_of(json), NULL, NULL);
}

static void sync_table(Run *run, XtView options)
{
    g_autoptr(XtRequest) request = new_request(run, options);
    g_autoptr(XtResult) result = NULL;
    g_autofree char *json = NULL;

    result = xt_sync(run->context, request, take_event, NULL);
    json = xt_result_to_json(result);
    take_record(json, NULL);
    for (guint i = 0; i < result->targets->len; i++) {
        const XtTargetResult *target = result->targets->pdata[i];

        xt_fuzz_note("sync to %s: %s %s", target->format, xt_status_name(target->status),
                     target->error    ? target->error
                     : target->reason ? target->reason
                                      : target->mode);
        require(target->status <= XT_STATUS_UP_TO_DATE || (target->error && *target->error));
        require(!target->error || !strstr(target->error, "without saying why"));
    }
    for (guint i = 0; i < result->registrations->len; i++) {
        const XtRegistration *entry = result->registrations->pdata[i];

        xt_fuzz_note("entry %s: %s %s", entry->name, xt_status_name(entry->status), entry->error ? entry->error : "");
        require(entry->status <= XT_STATUS_UP_TO_DATE || (entry->error && *entry->error));
    }
}

static void verify(Run *run, XtView options)
{
    g_autoptr(XtRequest) request = new_request(run, options);
    g_autoptr(XtVerification) verification = NULL;
    g_autofree char *json = NULL;

    verification = xt_verify(run->context, request, take_event, NULL);
    json = xt_verification_to_json(verification);
    xt_fuzz_note("verify: %s", verification->verdict == XT_VERDICT_AGREES ? "agrees" : json);
    take_record(json, NULL);
}

static void list_tables(Run *run, XtView options)
{
    g_autoptr(XtRequest) request = new_request(run, options);
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) names = xt_list_tables(run->context, request, &error);

    passed(names, &error);
}

static void inspect(Run *run, const XtRequest *request, const char *subject)
{
    g_autoptr(GError) error = NULL;

    passed(xt_inspect(run->context, request, subject, take_record, take_event, NULL, &error), &error);
}

static void dump_files(Run *run)
{
    g_autoptr(XtRequest) request = xt_request_new();

    for (guint i = 0; i < run->files->len; i++)
        if (xt_request_set(request, "basepath", run->files->pdata[i], NULL))
            inspect(run, request, "dump");
}

static gboolean print_file(gpointer location, gpointer content, gpointer unused)
{
    printf("\n==> %s <==\n", (const char *)location);
    fwrite(xt_cursor(xt_view_of_bytes(content)).data, 1, g_bytes_get_size(content), stdout);
    return FALSE;
}

static void run_part(Run *run, const XtPart *part)
{
    g_autofree char *name = xt_view_dup(part->name);
    g_auto(GStrv) lines = xt_lines(*name == '!' ? part->content : xt_view_of(""));
    char *location;

    if (strcmp(name, "!sync") == 0) {
        sync_table(run, part->content);
    } else if (strcmp(name, "!verify") == 0) {
        verify(run, part->content);
    } else if (strcmp(name, "!list") == 0) {
        list_tables(run, part->content);
    } else if (strcmp(name, "!print") == 0) {
        g_tree_foreach(run->store, print_file, NULL);
    } else if (strcmp(name, "!dump") == 0) {
        dump_files(run);
    } else if (strcmp(name, "!inspect") == 0) {
        for (char **subject = lines; *subject; subject++)
            inspect(run, run->request, *subject);
    } else if (strcmp(name, "!remove") == 0) {
        for (char **path = lines; *path && (location = xt_location_new(run->root, *path, NULL)); path++) {
            xt_memory_store_remove(run->store, location);
            g_free(location);
        }
    } else if (*name != '@' && (location = xt_location_new(run->root, name, NULL))) {
        xt_memory_store_put(run->store, location, part->content);
        g_ptr_array_add(run->files, location);
    }
}

void xt_fuzz_run(XtView input)
{
    g_autoptr(GArray) parts = xt_parts_split(input);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(XtRequest) request = xt_request_new();
    g_autoptr(XtContext) context = xt_context_new(1);
    g_autoptr(XtMemoryStore) store = xt_memory_store_new(context);
    Run run = { context, store, request, .files = files };

    set_options(request, xt_part(parts, 0)->content, &run.root);
    for (guint i = 1; run.root && i < parts->len; i++)
        run_part(&run, xt_part(parts, i));
    g_free(run.root);
}
