/* xt-inspect: shows what a table holds. docs/xt-inspect.md is its manual. */
#include "xt-json-lines.h"
#include "xt-location.h"
#include "xt-pages.h"
#include "xt-program.h"
#include "xt-spelling.h"

enum {
    TAKES_FORMAT = 1 << 0,
    TAKES_AT = 1 << 1,
    TAKES_PARTITION = 1 << 2,
    TAKES_STATS = 1 << 3,
    TAKES_VERSIONS = 1 << 4, /* one or two, after the table */
    TAKES_NO_TABLE = 1 << 5,
    JUDGES = 1 << 6, /* a record's "error" decides the exit status */
};

typedef struct {
    const char *name; /* also the subject of xt_inspect() */
    XtPageFunc page;  /* NULL for JSON */
    guint traits;
} Command;

/* The first is the default. */
static const Command commands[] = {
    { "overview", xt_page_overview, JUDGES },
    { "history", xt_page_history, TAKES_FORMAT | TAKES_AT },
    { "schema", xt_page_schema, TAKES_FORMAT | TAKES_AT },
    { "partitions", xt_page_partitions, TAKES_FORMAT | TAKES_AT | TAKES_PARTITION },
    { "files", xt_page_files, TAKES_FORMAT | TAKES_AT | TAKES_PARTITION | TAKES_STATS },
    { "diff", xt_page_diff, TAKES_FORMAT | TAKES_PARTITION | TAKES_VERSIONS },
    { "manifests", xt_page_manifests, TAKES_FORMAT | TAKES_AT },
    { "dump", NULL, TAKES_FORMAT },
    { "check", xt_page_check, JUDGES },
    { "plugins", xt_page_plugins, TAKES_NO_TABLE },
};

typedef struct {
    const Command *command;
    XtRequest *request;
    char *root; /* the location that the user named, or NULL */
} Question;

static void question_clear(Question *question)
{
    g_clear_pointer(&question->request, xt_request_free);
    g_free(question->root);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Question, question_clear)

/* ---- The command line ---- */

/* The command may also follow the table. Removes it from @words. */
static const Command *take_command(GPtrArray *words)
{
    for (guint at = 0; at < MIN(words->len, 2); at++) {
        for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
            if (g_str_equal(words->pdata[at], commands[i].name)) {
                g_ptr_array_remove_index(words, at);
                return &commands[i];
            }
        }
    }
    return NULL;
}

static gboolean fail_unknown_command(const GPtrArray *words, GError **error)
{
    for (guint at = 0; at < MIN(words->len, 2); at++) {
        XtGuess guess = { .typed = words->pdata[at] };

        for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
            xt_spelling_try(&guess, commands[i].name, commands[i].name);
        if (guess.answer)
            return xt_fail(error, XT_ERROR_USAGE, "unknown command '%s'; did you mean %s?", guess.typed, guess.answer);
    }
    return xt_fail(error, XT_ERROR_USAGE, "unknown command '%s'; --help lists the commands",
                   (const char *)words->pdata[0]);
}

static gboolean check_flags(const Command *command, const XtSettings *flags, GError **error)
{
    static const struct {
        XtOptionId id;
        guint trait;
    } limited[] = {
        { XT_OPTION_FORMAT, TAKES_FORMAT },
        { XT_OPTION_AT, TAKES_AT },
        { XT_OPTION_PARTITION, TAKES_PARTITION },
        { XT_OPTION_WITH_STATS, TAKES_STATS },
    };

    for (gsize i = 0; i < G_N_ELEMENTS(limited); i++) {
        g_auto(XtBuffer) takers = { 0 };

        if (!flags->values[limited[i].id] || command->traits & limited[i].trait)
            continue;
        for (gsize c = 0; c < G_N_ELEMENTS(commands); c++) {
            if (commands[c].traits & limited[i].trait)
                xt_buffer_printf(&takers, "%s%s", takers.len ? ", " : "", commands[c].name);
        }
        return xt_fail(error, XT_ERROR_USAGE, "--%s goes only with: %s", xt_options[limited[i].id].flag,
                       xt_buffer_text(&takers));
    }
    return TRUE;
}

static gboolean take_table(Question *question, const XtSettings *flags, GPtrArray *words, GError **error)
{
    g_autofree char *folder = g_get_current_dir();
    const char *path = flags->values[XT_OPTION_BASEPATH];

    if (flags->values[XT_OPTION_TABLE] || question->command->traits & TAKES_NO_TABLE)
        return TRUE;
    if (!path && words->len == 0)
        return xt_fail(error, XT_ERROR_USAGE, "name a %s; see --help", question->command->page ? "table" : "file");
    if (!path && !xt_request_set(question->request, "basepath", path = g_ptr_array_remove_index(words, 0), error))
        return FALSE;
    question->root = xt_location_new(folder, path, NULL);
    return TRUE;
}

static gboolean take_versions(Question *question, GPtrArray *words, GError **error)
{
    if (words->len == 0)
        return xt_fail(error, XT_ERROR_USAGE, "name one version or two, as in: xt-inspect diff PATH 3 5");
    return xt_request_set(question->request, "from", g_ptr_array_remove_index(words, 0), error) &&
           (words->len == 0 || xt_request_set(question->request, "at", g_ptr_array_remove_index(words, 0), error));
}

static gboolean read_question(Question *question, const XtArguments *arguments, GError **error)
{
    const XtSettings *flags = &arguments->settings;
    g_autoptr(GPtrArray) words = g_ptr_array_copy(arguments->operands, NULL, NULL);
    gboolean is_named = flags->values[XT_OPTION_BASEPATH] || flags->values[XT_OPTION_TABLE];

    question->command = take_command(words);
    if (!question->command && words->len > (is_named ? 0 : 1))
        return fail_unknown_command(words, error);
    if (!question->command)
        question->command = &commands[0];
    if (!check_flags(question->command, flags, error) || !(question->request = xt_settings_to_request(flags, error)) ||
        !take_table(question, flags, words, error) ||
        (question->command->traits & TAKES_VERSIONS && !take_versions(question, words, error)))
        return FALSE;
    return words->len == 0 || xt_fail(error, XT_ERROR_USAGE, "unexpected argument '%s'", (const char *)words->pdata[0]);
}

/* ---- The answer ---- */

typedef struct {
    const Command *command;
    XtConsole *console;
    XtSheet *sheet; /* NULL for JSON */
    XtJsonLines *lines;
    gboolean has_refusal, has_failure;
    GError *error;
} Answer;

static void judge(Answer *answer, JsonObject *record)
{
    const char *status = xt_json_get_string(record, "status", "");

    if (g_str_equal(status, "refused"))
        answer->has_refusal = TRUE;
    else if (xt_json_get(record, "error") && !g_str_equal(status, "skipped"))
        answer->has_failure = TRUE;
}

static gboolean on_record(const char *json, gpointer data)
{
    Answer *answer = data;
    gboolean judges = answer->command->traits & JUDGES;
    g_autoptr(JsonObject) record = NULL;

    if ((answer->sheet || judges) && !(record = xt_json_parse_object(xt_view_of(json), &answer->error)))
        return FALSE;
    if (judges)
        judge(answer, record);
    if (answer->sheet)
        answer->command->page(answer->sheet, record);
    else
        xt_json_lines_add(answer->lines, xt_view_of(json));
    return !xt_console_output_failed(answer->console);
}

static void on_event(const XtEvent *event, gpointer data)
{
    XtConsole *console = ((Answer *)data)->console;

    if (event->kind == XT_EVENT_PROGRESS)
        xt_console_progress(console, "%s: %" G_GUINT64_FORMAT " files", event->text, event->files);
    else
        xt_console_say(console, event->kind == XT_EVENT_WARNING ? XT_LEVEL_WARNING : XT_LEVEL_DETAIL, NULL, "%s",
                       event->text);
}

/* What was found before a failure is still printed. */
static XtExit ask(const Question *question, const XtInvocation *invocation, GError **error)
{
    XtConsole *console = invocation->console;
    gboolean wants_json = xt_settings_is_on(&invocation->arguments->settings, XT_OPTION_JSON);
    g_autoptr(XtContext) context = xt_context_new(invocation->arguments->threads);
    g_auto(XtJsonLines) lines = { console, !wants_json };
    g_auto(XtSheet) sheet = { console, question->root };
    Answer answer = { question->command, console, wants_json || !question->command->page ? NULL : &sheet, &lines };

    if (!xt_inspect(context, question->request, question->command->name, on_record, on_event, &answer, error))
        return XT_EXIT_FAILED;
    if (answer.error)
        g_propagate_error(error, answer.error);
    else if (answer.sheet)
        question->command->page(&sheet, NULL);
    return answer.has_failure ? XT_EXIT_FAILED : answer.has_refusal ? XT_EXIT_REFUSED : XT_EXIT_DONE;
}

static XtExit run(XtInvocation *invocation)
{
    XtConsole *console = invocation->console;
    g_autoptr(GError) error = invocation->mistake ? g_error_copy(invocation->mistake) : NULL;
    g_auto(Question) question = { 0 };
    XtExit status = XT_EXIT_DONE;

    xt_console_let_reader_leave(console);
    if (!error && read_question(&question, invocation->arguments, &error))
        status = ask(&question, invocation, &error);
    xt_console_erase_progress(console);
    if (!error)
        return xt_console_output_failed(console) && !xt_console_reader_has_left(console) ? XT_EXIT_FAILED : status;
    xt_console_say(console, XT_LEVEL_ERROR, NULL, "%s", error->message);
    if (xt_error_is(error, XT_ERROR_USAGE))
        return XT_EXIT_USAGE;
    return xt_error_is(error, XT_ERROR_REFUSED) ? XT_EXIT_REFUSED : XT_EXIT_FAILED;
}

int main(int argc, char **argv)
{
    return xt_program_main(XT_PROGRAM_INSPECT, argc, argv, run);
}
