#include "xt-findings.h"

#include <string.h>

/* Of each kind, so that a thousand of one do not hide another. */
#define KEPT_OF_A_KIND 5

static const char *const kind_names[XT_FAULT_KINDS] = {
    [XT_FAULT_SCHEMA] = "schema",           [XT_FAULT_MISSING_DATA] = "missing-data",
    [XT_FAULT_BROKEN_DATA] = "broken-data", [XT_FAULT_MISSING_FILE] = "missing-file",
    [XT_FAULT_EXTRA_FILE] = "extra-file",   [XT_FAULT_DOUBLED_FILE] = "doubled-file",
    [XT_FAULT_FILE_SIZE] = "file-size",     [XT_FAULT_ROW_COUNT] = "row-count",
    [XT_FAULT_DELETES] = "deletes",         [XT_FAULT_PARTITION_VALUE] = "partition-value",
    [XT_FAULT_COLUMN_ID] = "column-id",     [XT_FAULT_BOUND] = "bound",
    [XT_FAULT_NULL_COUNT] = "null-count",   [XT_FAULT_PARTITION_ROWS] = "partition-rows",
};

struct XtFindings {
    GMutex lock;
    guint64 counts[XT_FAULT_KINDS];
    GList *kept[XT_FAULT_KINDS];
};

XtFindings *xt_findings_new(void)
{
    XtFindings *findings = g_new0(XtFindings, 1);

    g_mutex_init(&findings->lock);
    return findings;
}

void xt_finding_free(gpointer data)
{
    XtFinding *finding = data;

    g_free(finding->file);
    g_free(finding->column);
    g_free(finding->text);
    g_free(finding);
}

static int compare_findings(gconstpointer a, gconstpointer b)
{
    const XtFinding *left = a, *right = b;
    int order = g_strcmp0(left->file, right->file);

    return order ? order : strcmp(left->text, right->text);
}

void xt_findings_add(XtFindings *findings, XtFaultKind kind, const char *file, const char *column, const char *format,
                     ...)
{
    g_autofree char *problem = NULL;
    XtFinding *finding;
    va_list args;

    if (!findings)
        return;
    va_start(args, format);
    problem = g_strdup_vprintf(format, args);
    va_end(args);
    finding = g_new(XtFinding, 1);
    *finding = (XtFinding){ kind_names[kind], g_strdup(file), g_strdup(column),
                            g_strconcat(file ? file : "", file ? ": " : "", problem, NULL) };
    g_mutex_lock(&findings->lock);
    findings->kept[kind] = g_list_insert_sorted(findings->kept[kind], finding, compare_findings);
    if (++findings->counts[kind] > KEPT_OF_A_KIND) {
        GList *last = g_list_last(findings->kept[kind]);

        xt_finding_free(last->data);
        findings->kept[kind] = g_list_delete_link(findings->kept[kind], last);
    }
    g_mutex_unlock(&findings->lock);
}

guint64 xt_findings_count(const XtFindings *findings, XtFaultKind kind)
{
    return findings->counts[kind];
}

void xt_findings_hand_over(XtFindings *findings, XtFormatCheck *check)
{
    for (gsize kind = 0; kind < XT_FAULT_KINDS; kind++) {
        check->finding_count += findings->counts[kind];
        for (GList *link = findings->kept[kind]; link; link = link->next)
            g_ptr_array_add(check->findings, link->data);
        g_clear_pointer(&findings->kept[kind], g_list_free);
    }
}

void xt_findings_free(XtFindings *findings)
{
    if (!findings)
        return;
    for (gsize kind = 0; kind < XT_FAULT_KINDS; kind++)
        g_list_free_full(findings->kept[kind], xt_finding_free);
    g_mutex_clear(&findings->lock);
    g_free(findings);
}
