/* xt-registry.h: the entries that one sync is asked to keep, in any number of catalogs. */
#pragma once
#include "xt-site.h"

typedef struct XtRegistry XtRegistry;

/* Names an entry for each target of @result in each catalog, and sends nothing: a mistake stops the sync before it
 * writes. Borrows both. */
XtRegistry *xt_registry_new(XtSite *site, XtResult *result, GError **error);
/* Publishes the targets that are synced or up to date, and adds an XtRegistration for each. A catalog fails alone. */
void xt_registry_publish(XtRegistry *registry);
void xt_registry_free(XtRegistry *registry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtRegistry, xt_registry_free)
