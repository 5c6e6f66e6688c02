#include "xt-delta-plugin.h"

#include "xt-delta-insight.h"

static const XtInsightOps insight_ops = {
    .struct_size = sizeof(XtInsightOps),
    .versions = xt_delta_versions,
    .manifests = xt_delta_manifests,
    .knows_file = xt_delta_knows_file,
    .dump = xt_delta_dump,
    .native = xt_delta_native,
};

const XtPlugin xt_plugin = {
    .abi_version = XT_PLUGIN_ABI,
    .struct_size = sizeof(XtPlugin),
    .name = "DELTA",
    .source = &xt_delta_source_ops,
    .target = &xt_delta_target_ops,
    .insight = &insight_ops,
    .cataloging = &xt_delta_cataloging_ops,
};
