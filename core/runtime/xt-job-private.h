/* xt-job-private.h: what the core's own files do with a job. */
#pragma once
#include "xt-context-private.h"
#include "xt-fence.h"
#include "xt-footer-cache.h"
#include "xt-overview.h"

/* @request and @on_event may be NULL. Borrows them. */
XtJob *xt_job_new(XtContext *context, const XtRequest *request, XtEventFunc on_event, gpointer data);
void xt_job_free(XtJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtJob, xt_job_free)

/* Returns: (transfer full): the text of each warning so far. */
GPtrArray *xt_job_warnings(XtJob *job);
/* Names the stage, a static string, and counts its files from 0. */
void xt_job_begin_stage(XtJob *job, const char *stage);
void xt_job_count_files(XtJob *job, guint files);
/* From a call with TRUE to the one with FALSE, xt_job_check() overlooks a cancellation. Holds nest. */
void xt_job_hold_cancel(XtJob *job, gboolean hold);

/* Call it when no task runs. */
void xt_job_traffic(const XtJob *job, guint64 *requests, guint64 *sent, guint64 *received);
/* Returns: (transfer full): the user's settings for stores. */
GHashTable *xt_job_storage_properties(XtJob *job, GError **error);
/* From now on, the store of @location also gets @properties, which win over the user's. */
void xt_job_add_storage_properties(XtJob *job, const char *location, GHashTable *properties);
/* Whether it has asked for a location outside those of xt_context_allow(). From then on, xt_job_check() fails. */
gboolean xt_job_has_trespassed(const XtJob *job);
/* Also fails outside those, and if the job is cancelled. */
gboolean xt_job_find_store(XtJob *job, const char *location, XtStore *store, GError **error) XT_CHECKED;
/* Where it may write and delete. A job with no request works on no table, has none, and may do so anywhere. */
XtFence *xt_job_fence(const XtJob *job);
/* Every write and every delete asks this first. */
gboolean xt_job_may_write(XtJob *job, const char *location, GError **error) XT_CHECKED;
/* While it has one, the job is glancing. Borrows it. Call this when no task runs. */
void xt_job_set_overview(XtJob *job, XtOverview *overview);
XtOverview *xt_job_overview(const XtJob *job);
XtFooterCache *xt_job_footers(const XtJob *job);
XtPool *xt_job_pool(XtJob *job, XtWork kind);
