#include "xt-arguments.h"

#include "xt-number.h"
#include "xt-spelling.h"

#define MAX_THREADS 1024
#define DEFAULT_INTERVAL "5"
#define MIN_INTERVAL_SECONDS 0.001
#define MAX_INTERVAL_SECONDS (30 * 24 * 3600)

/* Returns: the option that @word names, or NULL. @value is set to what follows its "=", or the letter in "-t5". */
static const XtOption *find_option(const char *word, const char **value)
{
    const char *equals = strchr(word, '=');
    g_autofree char *name = equals ? g_strndup(word, (gsize)(equals - word)) : g_strdup(word);

    *value = equals ? equals + 1 : NULL;
    if (word[0] != '-')
        return NULL;
    for (const XtOption *option = xt_options; option < xt_options + XT_OPTION_COUNT; option++) {
        gboolean has_letter = option->letter && name[1] == option->letter;

        if (xt_spelling_same(name, option->flag) || (option->alias && xt_spelling_same(name, option->alias)) ||
            (has_letter && !name[2]))
            return option;
        if (has_letter && option->argument && g_ascii_isdigit(name[2])) {
            *value = word + 2;
            return option;
        }
    }
    return NULL;
}

static gboolean is_accepted(const XtOption *option, XtProgram program)
{
    return (option->key && program != XT_PROGRAM_SERVE) || xt_option_is_for(option, program);
}

static gboolean fail_unknown(XtProgram program, const char *word, GError **error)
{
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    XtGuess guess = { .typed = name };

    if (word[0] != '-' && program == XT_PROGRAM_SERVE) /* it might be a token */
        return xt_fail(error, XT_ERROR_USAGE, "an argument has no flag; each prefix needs its own --allow");
    if (word[0] != '-')
        return xt_fail(error, XT_ERROR_USAGE,
                       "unexpected argument '%s'; a table goes after --basepath, and a list has commas but no spaces",
                       word);
    for (const XtOption *option = xt_options; option < xt_options + XT_OPTION_COUNT; option++) {
        if (!is_accepted(option, program))
            continue;
        xt_spelling_try(&guess, option->flag, option->flag);
        if (option->key)
            xt_spelling_try(&guess, option->key, option->flag);
    }
    if (guess.answer)
        return xt_fail(error, XT_ERROR_USAGE, "unknown flag %s; did you mean --%s?", name, guess.answer);
    return xt_fail(error, XT_ERROR_USAGE, "unknown flag %s; --help lists the flags", name);
}

static gboolean set_flag(XtSettings *settings, const XtOption *option, const char *value, GError **error)
{
    XtOptionId id = (XtOptionId)(option - xt_options);
    g_autofree char *earlier = g_strdup(settings->values[id]);
    const char *separator = option->traits & XT_OPTION_LIST ? "," : "\n";
    g_autofree char *joined = earlier && option->traits & (XT_OPTION_LIST | XT_OPTION_REPEATED)
                                  ? g_strconcat(earlier, separator, value, NULL)
                                  : NULL;

    /* Checked before it is quoted, since it may be refused for holding a password. */
    if (!xt_settings_set(settings, id, joined ? joined : value, error)) {
        g_prefix_error(error, "--%s: ", option->flag);
        return FALSE;
    }
    if (earlier && !joined && option->argument && !(option->traits & XT_OPTION_MAP) && !g_str_equal(earlier, value))
        return xt_fail(error, XT_ERROR_USAGE, "--%s is given twice, as '%s' and '%s'", option->flag, earlier, value);
    return TRUE;
}

/* A second KEY=VALUE after one flag may be a secret, which must not be quoted as a stray word or as a path. */
static gboolean check_no_pair_follows(const XtOption *option, const char *next, GError **error)
{
    if (!(option->traits & XT_OPTION_MAP) || !next || next[0] == '-' || next[strcspn(next, "=/")] != '=')
        return TRUE;
    return xt_fail(error, XT_ERROR_USAGE, "each KEY=VALUE needs its own --%s", option->flag);
}

/* Reads one flag and its value, and moves @words past them. */
static gboolean read_flag(XtArguments *arguments, const char *const **words, GError **error)
{
    XtSettings *settings = &arguments->settings;
    const char *word = *(*words)++, *next = **words, *value = NULL;
    const XtOption *option = find_option(word, &value);

    if (word[0] != '-' && settings->program == XT_PROGRAM_INSPECT) {
        g_ptr_array_add(arguments->operands, (gpointer)word);
        return TRUE;
    }
    if (word[0] != '-' && settings->program == XT_PROGRAM_VERIFY && !settings->values[XT_OPTION_BASEPATH])
        return set_flag(settings, &xt_options[XT_OPTION_BASEPATH], word, error);
    if (!option || !is_accepted(option, settings->program))
        return fail_unknown(settings->program, word, error);
    if (value || !option->argument)
        return set_flag(settings, option, value ? value : "true", error) && check_no_pair_follows(option, next, error);
    if (!next || g_str_has_prefix(next, "--") || find_option(next, &value))
        return xt_fail(error, XT_ERROR_USAGE, "--%s needs a value: --%s %s", option->flag, option->flag,
                       option->argument);
    (*words)++;
    return set_flag(settings, option, next, error) && check_no_pair_follows(option, **words, error);
}

static gboolean read_threads(XtArguments *arguments, GError **error)
{
    const char *text = arguments->settings.values[XT_OPTION_THREADS];
    gint64 threads = 0;

    if (text && !xt_number_parse_between(xt_view_of(text), 1, MAX_THREADS, &threads))
        return xt_fail(error, XT_ERROR_USAGE, "--threads: '%s' is not a number from 1 to %d", text, MAX_THREADS);
    arguments->threads = (guint)threads;
    return TRUE;
}

static gboolean read_interval(XtArguments *arguments, GError **error)
{
    const char *text = arguments->settings.values[XT_OPTION_INTERVAL];
    double seconds = 0;

    if (!xt_number_parse_double(xt_view_of(text ? text : DEFAULT_INTERVAL), &seconds) ||
        !(seconds >= MIN_INTERVAL_SECONDS && seconds <= MAX_INTERVAL_SECONDS))
        return xt_fail(error, XT_ERROR_USAGE, "--continuousModeInterval: '%s' is not a number of seconds from %g to %d",
                       text, MIN_INTERVAL_SECONDS, MAX_INTERVAL_SECONDS);
    if (xt_settings_keep_syncing(&arguments->settings))
        arguments->interval = (GTimeSpan)(seconds * G_TIME_SPAN_SECOND);
    else if (text)
        g_ptr_array_add(arguments->warnings, g_strdup("--continuousModeInterval is ignored without --continuousMode"));
    return TRUE;
}

static gboolean check_beside_file(XtArguments *arguments, GError **error)
{
    for (XtOptionId id = 0; id < XT_OPTION_COUNT; id++) {
        const XtOption *option = &xt_options[id];

        if (!arguments->settings.values[id])
            continue;
        if (option->traits & XT_OPTION_NOT_WITH_FILE)
            return xt_fail(error, XT_ERROR_USAGE, "--%s cannot be combined with --datasetconfig; set %s in the file",
                           option->flag, option->key);
        if (option->traits & XT_OPTION_IGNORED_BY_FILE) {
            g_ptr_array_add(
                arguments->warnings,
                g_strdup_printf("--%s is ignored with --datasetconfig; set %s in the file", option->flag, option->key));
            g_clear_pointer(&arguments->settings.values[id], g_free);
        }
    }
    return TRUE;
}

/* Such a file says in its own way what the flags for tables and catalogs would. */
static gboolean check_beside_xtable_file(const XtSettings *settings, XtOptionId file, GError **error)
{
    for (XtOptionId id = 0; settings->values[file] && id < XT_OPTION_COUNT; id++) {
        gboolean names_tables = xt_options[id].traits & (XT_OPTION_NOT_WITH_FILE | XT_OPTION_IGNORED_BY_FILE) ||
                                id == XT_OPTION_DATASETCONFIG || id == XT_OPTION_ICEBERG_CATALOG_CONFIG;

        if (settings->values[id] && (id == XT_OPTION_CATALOG || id == XT_OPTION_REGISTER_AS || id == XT_OPTION_TABLE ||
                                     (names_tables && file == XT_OPTION_CATALOG_SYNC_CONFIG)))
            return xt_fail(error, XT_ERROR_USAGE, "--%s cannot be combined with --%s", xt_options[id].flag,
                           xt_options[file].flag);
    }
    return TRUE;
}

static gboolean check_combination(XtArguments *arguments, GError **error)
{
    const XtSettings *settings = &arguments->settings;

    if (xt_settings_is_on(settings, XT_OPTION_QUIET) && xt_settings_is_on(settings, XT_OPTION_VERBOSE))
        return xt_fail(error, XT_ERROR_USAGE, "--quiet cannot be combined with --verbose");
    if (!check_beside_xtable_file(settings, XT_OPTION_CATALOG_SYNC_CONFIG, error) ||
        !check_beside_xtable_file(settings, XT_OPTION_ICEBERG_CATALOG_CONFIG, error))
        return FALSE;
    if (settings->values[XT_OPTION_CONVERTERS_CONFIG])
        g_ptr_array_add(arguments->warnings,
                        g_strdup("--convertersConfig is ignored: formats come from plugins, not from Java classes"));
    if (settings->values[XT_OPTION_DATASETCONFIG])
        return check_beside_file(arguments, error);
    if (settings->program == XT_PROGRAM_INSPECT || settings->program == XT_PROGRAM_SERVE ||
        settings->values[XT_OPTION_CATALOG_SYNC_CONFIG])
        return TRUE;
    if (!settings->values[XT_OPTION_BASEPATH] && !settings->values[XT_OPTION_TABLE])
        return xt_fail(error, XT_ERROR_USAGE,
                       "name a table with --basepath or --table, or several with --datasetconfig; see --help");
    if (!settings->values[XT_OPTION_TARGETS] && settings->program == XT_PROGRAM_SYNC)
        return xt_fail(error, XT_ERROR_USAGE, "--targets is missing; name the formats to write, as in ICEBERG,DELTA");
    return TRUE;
}

gboolean xt_arguments_parse(XtArguments *arguments, const char *const *words, GError **error)
{
    gboolean valid = TRUE;

    arguments->operands = g_ptr_array_new();
    arguments->warnings = g_ptr_array_new_with_free_func(g_free);
    while (*words) {
        if (!read_flag(arguments, &words, valid ? error : NULL))
            valid = FALSE;
    }
    return valid && read_threads(arguments, error) && read_interval(arguments, error) &&
           check_combination(arguments, error);
}

void xt_arguments_clear(XtArguments *arguments)
{
    xt_settings_clear(&arguments->settings);
    g_clear_pointer(&arguments->operands, g_ptr_array_unref);
    g_clear_pointer(&arguments->warnings, g_ptr_array_unref);
}
