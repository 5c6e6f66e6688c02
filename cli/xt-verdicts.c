#include "xt-verdicts.h"

#include "xt-grid.h"

static char *describe_lag(const XtFormatCheck *check)
{
    if (check->behind < 0)
        return g_strdup("behind");
    return g_strdup_printf("behind by %" G_GINT64_FORMAT " commit%s", check->behind, check->behind == 1 ? "" : "s");
}

static char *describe(const XtFormatCheck *check, gboolean is_source)
{
    g_autofree char *lag = describe_lag(check);

    if (is_source)
        return g_strdup(check->verdict == XT_VERDICT_AGREES ? "source" : "source, differs from its files");
    if (check->verdict == XT_VERDICT_BEHIND)
        return g_steal_pointer(&lag);
    return g_strconcat(xt_verdict_name(check->verdict), check->behind > 0 ? ", " : NULL, lag, NULL);
}

static void add_totals(XtGrid *grid, const XtTotals *totals)
{
    xt_grid_add_count(grid, totals->rows);
    xt_grid_add_count(grid, totals->deleted_rows);
    xt_grid_add_count(grid, totals->files);
    xt_grid_add_count(grid, totals->bytes);
}

static void print_grid(XtConsole *console, const GPtrArray *formats)
{
    static const char *const headings[] = {
        "FORMAT", "VERSION", ">ROWS", ">DELETED", ">FILES", ">BYTES", "RESULT", NULL
    };
    static const XtTone tones[] = { XT_TONE_GOOD, XT_TONE_DOUBTFUL, XT_TONE_BAD, XT_TONE_BAD, XT_TONE_BAD };
    g_autoptr(XtGrid) grid = xt_grid_new(console, headings);
    const XtFormatCheck *source = formats->pdata[0];
    const char *shown = source->version;

    for (guint i = 0; i < formats->len; i++) {
        const XtFormatCheck *check = formats->pdata[i];
        g_autofree char *result = describe(check, i == 0);

        /* A target stands below the version of the source that it was compared with. */
        if (check->mirrors && g_strcmp0(check->mirrors, shown) != 0) {
            shown = check->mirrors;
            xt_grid_add(grid, source->format);
            xt_grid_add(grid, shown);
            add_totals(grid, &check->expected);
            xt_grid_add(grid, g_strcmp0(shown, source->version) == 0 ? "source" : "source, earlier");
        }
        xt_grid_add(grid, check->format);
        xt_grid_add(grid, check->version);
        add_totals(grid, &check->totals);
        xt_grid_add_toned(grid, i == 0 && check->verdict == XT_VERDICT_AGREES ? XT_TONE_PLAIN : tones[check->verdict],
                          result);
    }
}

/* Returns: (transfer full): a line for each thing that there is to say of @check. */
static GPtrArray *list_faults(const XtFormatCheck *check)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);

    if (check->error)
        g_ptr_array_add(lines, g_strdup(check->error));
    for (guint i = 0; i < check->findings->len; i++) {
        const XtFinding *finding = check->findings->pdata[i];

        g_ptr_array_add(lines, g_strconcat(finding->kind, ": ", finding->text, NULL));
    }
    if (check->finding_count > check->findings->len)
        g_ptr_array_add(lines, g_strdup_printf("and %" G_GUINT64_FORMAT " more of those kinds",
                                               check->finding_count - check->findings->len));
    if (check->remedy)
        g_ptr_array_add(lines, g_strconcat("remedy: ", check->remedy, NULL));
    return lines;
}

void xt_verdicts_print(XtConsole *console, const XtVerification *verification)
{
    const GPtrArray *formats = verification->formats;

    if (formats->len == 0)
        return;
    print_grid(console, formats);
    if (formats->len == 1)
        xt_console_print(console, "No other format is there, so %s.",
                         verification->deep ? "this one was checked against its data files"
                                            : "nothing was compared; --deep checks this one against its data files");
    for (guint i = 0; i < formats->len; i++) {
        const XtFormatCheck *check = formats->pdata[i];
        g_autoptr(GPtrArray) lines = list_faults(check);

        if (lines->len > 0) {
            xt_console_write(console, xt_view_of("\n"));
            xt_console_print(console, "%s:", check->format);
        }
        for (guint k = 0; k < lines->len; k++)
            xt_console_print(console, "  %s", (const char *)lines->pdata[k]);
    }
}

void xt_verdicts_say_faults(XtConsole *console, const char *label, const XtVerification *verification)
{
    for (guint i = 0; i < verification->formats->len; i++) {
        const XtFormatCheck *check = verification->formats->pdata[i];
        g_autoptr(GPtrArray) lines = list_faults(check);

        for (guint k = 0; check->verdict > XT_VERDICT_BEHIND && k < lines->len; k++)
            xt_console_say(console, XT_LEVEL_ERROR, label, "%s %s: %s", check->format,
                           check->verdict == XT_VERDICT_DIFFERS ? "differs" : "is unchecked",
                           (const char *)lines->pdata[k]);
    }
}
