#include "xt-iceberg-cataloging.h"
#include "xt-iceberg-insight.h"
#include "xt-iceberg-source.h"
#include "xt-iceberg-target.h"

static const XtInsightOps insight_ops = {
    .struct_size = sizeof(XtInsightOps),
    .versions = xt_iceberg_versions,
    .manifests = xt_iceberg_manifests,
    .knows_file = xt_iceberg_knows_file,
    .dump = xt_iceberg_dump,
    .native = xt_iceberg_native,
};

XT_API const XtPlugin xt_plugin = {
    .abi_version = XT_PLUGIN_ABI,
    .struct_size = sizeof(XtPlugin),
    .name = "ICEBERG",
    .source = &xt_iceberg_source_ops,
    .target = &xt_iceberg_target_ops,
    .insight = &insight_ops,
    .cataloging = &xt_iceberg_cataloging_ops,
};
