#include "xt-hudi-cataloging.h"
#include "xt-hudi-insight.h"
#include "xt-hudi-source.h"
#include "xt-hudi-target.h"
#include "xt-plugin.h"

static const XtInsightOps insight_ops = {
    .struct_size = sizeof(XtInsightOps),
    .versions = xt_hudi_versions,
    .manifests = xt_hudi_manifests,
    .knows_file = xt_hudi_knows_file,
    .dump = xt_hudi_dump,
    .native = xt_hudi_native,
};

const XtPlugin xt_plugin = {
    .abi_version = XT_PLUGIN_ABI,
    .struct_size = sizeof(XtPlugin),
    .name = "HUDI",
    .source = &xt_hudi_source_ops,
    .target = &xt_hudi_target_ops,
    .insight = &insight_ops,
    .cataloging = &xt_hudi_cataloging_ops,
};
