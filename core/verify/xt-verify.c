/* The verification of one table: each target against the version of the source that it mirrors. */
#include "xt-compare.h"
#include "xt-job-private.h"
#include "xt-mirror.h"
#include "xt-request.h"
#include "xt-verification.h"

typedef struct {
    XtSite *site;
    XtVerification *result;
    XtLedgerFlags depth;
    XtSource *source;
    const XtLedger *newest;
    gboolean source_is_broken; /* some of its data files are */
} Verify;

static gboolean has_broken_data(const XtFindings *findings)
{
    return xt_findings_count(findings, XT_FAULT_MISSING_DATA) + xt_findings_count(findings, XT_FAULT_BROKEN_DATA) > 0;
}

static const char *choose_remedy(const Verify *verify, const XtMirror *mirror, gboolean is_behind)
{
    XtOwner owner = mirror->target ? mirror->target->owner : XT_OWNER_NONE;

    if (verify->source_is_broken)
        return "mend the source, then run xt-sync";
    if (owner == XT_OWNER_NATIVE)
        return "no sync wrote this table, so xt-sync leaves it alone: move its metadata away, then run xt-sync";
    if (owner == XT_OWNER_FOREIGN)
        return "someone else has written to this table: repeat that change on the source, then run xt-sync --force";
    if (owner == XT_OWNER_NONE || is_behind || mirror->is_alien)
        return "run xt-sync";
    if (!mirror->state)
        return "run xt-sync, which takes the table over and repairs it";
    return "run xt-sync --mode full --force, which writes every entry anew";
}

static gboolean compare_with(const XtLedger *source, const XtLedger *target, XtFormatCheck *check, XtFindings *findings,
                             GError **error)
{
    check->mirrors = g_strdup(source->snapshot->version);
    check->expected = source->totals;
    return xt_compare(source, target, findings, error);
}

/* The version that the target mirrors is gone. If it equals the newest, all is well; if not, nothing can be told. */
static gboolean compare_without_past(const Verify *verify, const XtMirror *mirror, const XtLedger *target,
                                     XtFormatCheck *check, const char *why, GError **error)
{
    g_autoptr(XtFindings) differences = xt_findings_new();

    if (!xt_compare(verify->newest, target, differences, error))
        return FALSE;
    for (XtFaultKind kind = 0; kind < XT_FAULT_KINDS; kind++)
        if (xt_findings_count(differences, kind) > 0)
            return xt_fail(error, XT_ERROR_NOT_FOUND,
                           "it is behind, and the source no longer has the version %s that it mirrors (%s)",
                           mirror->version, why);
    check->mirrors = g_strdup(verify->newest->snapshot->version);
    check->expected = verify->newest->totals;
    return TRUE;
}

static gboolean compare_with_past(const Verify *verify, const XtMirror *mirror, const XtLedger *target,
                                  XtFormatCheck *check, XtFindings *findings, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(XtSnapshot) snapshot = NULL;
    g_autoptr(XtLedger) past = NULL;

    verify->source->memo = mirror->memo;
    if ((snapshot = xt_snapshot_load(verify->source, mirror->token, &failure)))
        past = xt_ledger_new(snapshot, NULL, verify->depth, NULL, &failure);
    verify->source->memo = NULL;
    if (past)
        return compare_with(past, target, check, findings, error);
    if (xt_error_is(failure, XT_ERROR_NOT_FOUND) || xt_error_is(failure, XT_ERROR_REPLAN))
        return compare_without_past(verify, mirror, target, check, failure->message, error);
    g_propagate_prefixed_error(error, g_steal_pointer(&failure), "the source at version %s: ", mirror->version);
    return FALSE;
}

static gboolean is_behind(const Verify *verify, const XtMirror *mirror)
{
    return mirror->token && mirror->behind != 0 && strcmp(mirror->token, verify->source->token) != 0;
}

static gboolean compare_mirror(const Verify *verify, XtMirror *mirror, XtFormatCheck *check, XtFindings *findings,
                               GError **error)
{
    g_autoptr(XtSnapshot) snapshot = NULL;
    g_autoptr(XtLedger) ledger = NULL;

    if (mirror->error) {
        g_propagate_error(error, g_error_copy(mirror->error));
        return FALSE;
    }
    if (!xt_mirror_relate(mirror, verify->source, error) ||
        !(snapshot = xt_snapshot_load(mirror->table, mirror->table->token, error)))
        return FALSE;
    check->version = g_strdup(snapshot->version);
    check->behind = mirror->behind;
    if (!(ledger = xt_ledger_new(snapshot, mirror->target, verify->depth | XT_LEDGER_AS_READ, findings, error)))
        return FALSE;
    check->totals = ledger->totals;
    if (!(is_behind(verify, mirror) ? compare_with_past(verify, mirror, ledger, check, findings, error)
                                    : compare_with(verify->newest, ledger, check, findings, error)))
        return FALSE;
    return !mirror->target->damage || xt_fail(error, XT_ERROR_CORRUPT, "it is damaged: %s", mirror->target->damage);
}

static void check_mirror(const Verify *verify, XtMirror *mirror)
{
    XtFormatCheck *check = xt_verification_add(verify->result, mirror->name, mirror->root);
    gint64 max_lag = (gint64)xt_request_number(verify->site->request, "max-lag", 0);
    g_autoptr(XtFindings) findings = xt_findings_new();
    g_autoptr(GError) error = NULL;

    if (!compare_mirror(verify, mirror, check, findings, &error)) {
        check->error = g_strdup(error->message);
        check->verdict = xt_error_is(error, XT_ERROR_USAGE) ? XT_VERDICT_INVALID : XT_VERDICT_UNCHECKED;
    } else if (is_behind(verify, mirror) && (mirror->behind < 0 || mirror->behind > max_lag)) {
        check->verdict = XT_VERDICT_BEHIND;
    }
    xt_findings_hand_over(findings, check);
    if (check->finding_count > 0)
        check->verdict = XT_VERDICT_DIFFERS;
    /* Other errors name their own way out. */
    if (check->verdict != XT_VERDICT_AGREES &&
        (!error || xt_error_is(error, XT_ERROR_NOT_FOUND) || xt_error_is(error, XT_ERROR_CORRUPT)))
        check->remedy = g_strdup(choose_remedy(verify, mirror, is_behind(verify, mirror)));
}

static gboolean check_all(Verify *verify, GError **error)
{
    XtSite *site = verify->site;
    g_autoptr(GPtrArray) mirrors = xt_mirrors_open(site);
    g_autoptr(XtSource) source = xt_site_open_source(site, error);
    g_autoptr(XtSnapshot) snapshot = source ? xt_snapshot_load(source, source->token, error) : NULL;
    g_autoptr(XtFindings) findings = xt_findings_new();
    /* What a sync would not trust in a source does its targets no harm. It counts only where the source is alone. */
    XtLedgerFlags flags = verify->depth | (mirrors->len == 0 ? XT_LEDGER_AS_READ : 0);
    g_autoptr(XtLedger) newest = snapshot ? xt_ledger_new(snapshot, NULL, flags, findings, error) : NULL;
    XtFormatCheck *check;

    if (!newest)
        return FALSE;
    check = xt_verification_add(verify->result, site->format->format, site->root);
    check->version = g_strdup(snapshot->version);
    check->totals = newest->totals;
    verify->source = source;
    verify->newest = newest;
    verify->source_is_broken = has_broken_data(findings);
    xt_findings_hand_over(findings, check);
    if (check->finding_count > 0) {
        check->verdict = XT_VERDICT_DIFFERS;
        check->remedy = g_strdup(verify->source_is_broken ? "restore those files, or have the table's engine drop them"
                                                          : "have the table's engine rewrite those files");
    }
    for (guint i = 0; i < mirrors->len; i++)
        check_mirror(verify, mirrors->pdata[i]);
    return xt_job_check(site->job, error);
}

static void fail(XtVerification *verification, const GError *error)
{
    verification->error = g_strdup(error->message);
    verification->verdict = xt_error_is(error, XT_ERROR_USAGE) ? XT_VERDICT_INVALID : XT_VERDICT_UNCHECKED;
}

XtVerification *xt_verify_site(XtSite *site)
{
    gint64 start = g_get_monotonic_time();
    XtVerification *result = xt_verification_new(site->request);
    Verify verify = { site, result, result->deep ? XT_LEDGER_DEEP : 0 };
    g_autoptr(GError) error = NULL;

    if (!result->base_path)
        result->base_path = g_strdup(site->root);
    if (!check_all(&verify, &error))
        fail(result, error);
    for (guint i = 0; i < result->formats->len; i++)
        result->verdict = MAX(result->verdict, ((XtFormatCheck *)result->formats->pdata[i])->verdict);
    result->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    return result;
}

XtVerification *xt_verify(XtContext *context, const XtRequest *request, XtEventFunc on_event, gpointer data)
{
    g_autoptr(XtJob) job = xt_job_new(context, request, on_event, data);
    g_auto(XtSite) site = { .job = job, .request = request };
    g_autoptr(GError) error = NULL;
    XtVerification *result = xt_site_find(&site, &error) ? xt_verify_site(&site) : xt_verification_new(request);

    if (error)
        fail(result, error);
    g_ptr_array_unref(result->warnings);
    result->warnings = xt_job_warnings(job);
    return result;
}
