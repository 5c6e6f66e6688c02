/* xt-paimon-reach.h: the range of partitions that a commit touches, by which it can skip the other manifests. */
#pragma once
#include "xt-paimon-manifest.h"
#include "xt-paimon-schema.h"

typedef struct XtPaimonReach XtPaimonReach;

/* Borrows the partition @columns. */
XtPaimonReach *xt_paimon_reach_new(const XtPaimonColumns *columns);
/* @partition: a binary row. Thread-safe. */
void xt_paimon_reach_add(XtPaimonReach *reach, XtView partition);
/* Removes the manifests whose bounds prove that they have no entry in any partition that was added. */
void xt_paimon_reach_prune(const XtPaimonReach *reach, XtPaimonManifests *manifests);
void xt_paimon_reach_free(XtPaimonReach *reach);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtPaimonReach, xt_paimon_reach_free)
