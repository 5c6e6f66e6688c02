/* The shared configuration files, as one table of "KIND NAME\nKEY" to value. */
#include "xt-aws-private.h"

static char *entry_key(const char *kind, const char *name, const char *key)
{
    return g_strconcat(kind, " ", name, "\n", key, NULL);
}

/* @heading is what stands between the brackets. Returns: (transfer full): "KIND NAME\n". */
static char *section_of(char *heading, gboolean is_config)
{
    char *name = g_strstrip(heading) + strcspn(heading, " \t");

    if (!is_config || strcmp(heading, "default") == 0)
        return entry_key("profile", heading, "");
    if (*name)
        *name++ = '\0';
    return entry_key(heading, g_strstrip(name), "");
}

void xt_aws_profiles_parse(GHashTable *profiles, const char *text, gboolean is_config)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autofree char *section = NULL, *outer = NULL;
    gsize outer_indent = 0;

    for (char **each = lines; *each; each++) {
        gsize indent = strspn(*each, " \t");
        char *line = g_strstrip(*each), *mark = strchr(line, *line == '[' ? ']' : '=');
        g_autofree char *key = NULL;

        if (!mark || *line == '#' || *line == ';')
            continue;
        *mark = '\0';
        if (*line == '[' || indent <= outer_indent)
            g_clear_pointer(&outer, g_free);
        if (*line == '[') {
            g_free(section);
            section = section_of(line + 1, is_config);
            g_hash_table_insert(profiles, g_strdup(section), g_strdup(""));
            continue;
        }
        key = g_ascii_strdown(g_strstrip(line), -1);
        if (section && *g_strstrip(mark + 1)) {
            g_hash_table_insert(profiles, g_strconcat(section, outer ? outer : "", key, NULL), g_strdup(mark + 1));
        } else if (!outer) {
            outer = g_strconcat(key, ".", NULL);
            outer_indent = indent;
        }
    }
}

static gboolean load_file(GHashTable *profiles, const char *variable, const char *name, GError **error)
{
    const char *given = xt_aws_env(variable), *home = xt_aws_env("HOME") ? xt_aws_env("HOME") : g_get_home_dir();
    g_autofree char *path = !given                          ? g_build_filename(home, ".aws", name, NULL)
                            : g_str_has_prefix(given, "~/") ? g_build_filename(home, given + 2, NULL)
                                                            : g_strdup(given);
    g_autofree char *text = NULL;

    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return TRUE;
    if (!(text = xt_credential_read_file(path, error)))
        return FALSE;
    xt_aws_profiles_parse(profiles, text, strcmp(name, "config") == 0);
    return TRUE;
}

GHashTable *xt_aws_profiles_load(GError **error)
{
    g_autoptr(GHashTable) profiles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

    return load_file(profiles, "AWS_CONFIG_FILE", "config", error) &&
                   load_file(profiles, "AWS_SHARED_CREDENTIALS_FILE", "credentials", error)
               ? g_steal_pointer(&profiles)
               : NULL;
}

const char *xt_aws_profiles_get(GHashTable *profiles, const char *kind, const char *name, const char *key)
{
    g_autofree char *full = entry_key(kind, name, key);

    return g_hash_table_lookup(profiles, full);
}
