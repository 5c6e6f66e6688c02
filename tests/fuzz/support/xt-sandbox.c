#include "xt-sandbox.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "xt-fuzz.h"
#include "xt-hash.h"
#include "xt-parts.h"

static char *plugin_folder; /* while plugins may be loaded */
static XtView current_input;
static GArray *parts;
static GStrv head;
static gint64 waited;
static guint64 draws;

void xt_sandbox_open(void)
{
    plugin_folder = g_strdup(g_getenv("XT_PLUGIN_PATH"));
    require(plugin_folder != NULL);
    clearenv();
    g_setenv("XT_PLUGIN_PATH", plugin_folder, TRUE);
    g_setenv("HOME", "/home", TRUE);
    g_setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", "http://127.0.0.1", TRUE);
    g_setenv("AZURE_POD_IDENTITY_AUTHORITY_HOST", "http://127.0.0.1", TRUE);
    g_setenv("GCE_METADATA_HOST", "127.0.0.1", TRUE);
}

void xt_sandbox_end_loading(void)
{
    g_clear_pointer(&plugin_folder, g_free);
    g_setenv("XT_PLUGIN_PATH", "/no-more-plugins", TRUE);
}

void xt_sandbox_reset(XtView input)
{
    g_clear_pointer(&parts, g_array_unref);
    g_clear_pointer(&head, g_strfreev);
    current_input = input;
    waited = 0;
    draws = (guint64)input.len << 32; /* an input may hold files that another one wrote */
}

/* Most targets never ask. */
static void split_input(void)
{
    if (parts)
        return;
    parts = xt_parts_split(current_input);
    head = xt_lines(xt_part(parts, 0)->content);
}

gboolean xt_sandbox_take_reply(const char *request, XtView *reply)
{
    split_input();
    for (guint i = 1; i < parts->len; i++) {
        g_autofree char *name = xt_view_dup(xt_part(parts, i)->name);

        if (*name == '@' && strstr(request, name + 1)) {
            *reply = xt_part(parts, i)->content;
            g_array_remove_index(parts, i);
            return TRUE;
        }
    }
    xt_fuzz_note("no reply to %s", request);
    return FALSE;
}

static gboolean find_file(const char *path, XtView *content)
{
    split_input();
    for (guint i = 1; i < parts->len; i++) {
        *content = xt_part(parts, i)->content;
        if (xt_view_is(xt_part(parts, i)->name, path))
            return TRUE;
    }
    errno = ENOENT;
    return FALSE;
}

XT_API const char *g_getenv(const char *variable)
{
    gsize len = strlen(variable);

    if (getenv(variable) || !current_input.data)
        return getenv(variable);
    split_input();
    for (char **line = head; *line; line++)
        if (**line == '$' && strncmp(*line + 1, variable, len) == 0 && (*line)[len + 1] == '=')
            return *line + len + 2;
    return NULL;
}

XT_API gboolean g_file_test(const char *filename, GFileTest test)
{
    XtView content;

    if (plugin_folder && g_str_has_prefix(filename, plugin_folder))
        return access(filename, F_OK) == 0;
    return find_file(filename, &content) && (test & (G_FILE_TEST_EXISTS | G_FILE_TEST_IS_REGULAR));
}

XT_API gboolean g_file_get_contents(const char *filename, char **contents, gsize *length, GError **error)
{
    g_auto(XtBuffer) copy = { 0 };
    XtView content;

    if (!find_file(filename, &content)) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT, "%s is missing", filename);
        return FALSE;
    }
    xt_buffer_put_view(&copy, content);
    if (length)
        *length = copy.len;
    *contents = xt_buffer_steal_text(&copy);
    return TRUE;
}

/* With large-file support this is fopen64(). libFuzzer reads its corpus through it too, between inputs. */
G_STATIC_ASSERT(_FILE_OFFSET_BITS == 64);
XT_API FILE *fopen(const char *filename, const char *modes)
{
    FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen64");
    XtView content;

    if (!current_input.data)
        return real(filename, modes);
    return find_file(filename, &content) ? fmemopen((void *)content.data, content.len, "r") : NULL;
}

XT_API gboolean g_spawn_async_with_pipes(const char *working_directory, char **argv, char **envp, GSpawnFlags flags,
                                         GSpawnChildSetupFunc child_setup, gpointer user_data, GPid *child_pid,
                                         gint *standard_input, gint *standard_output, gint *standard_error,
                                         GError **error)
{
    g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT, "there is no such program");
    return FALSE;
}

XT_API ssize_t getrandom(void *buffer, size_t length, unsigned int flags)
{
    for (gsize i = 0; i < length; i++)
        ((guint8 *)buffer)[i] = (guint8)xt_hash64(xt_view_of(""), draws++);
    return (ssize_t)length;
}

XT_API gint64 g_get_monotonic_time(void)
{
    return waited;
}

XT_API gint64 g_get_real_time(void)
{
    return XT_SANDBOX_EPOCH + waited;
}

XT_API void g_usleep(gulong microseconds)
{
    waited += (gint64)microseconds;
}
