#include "xt-delta-plugin.h"

const XtPlugin xt_plugin = {
    .abi_version = XT_PLUGIN_ABI,
    .struct_size = sizeof(XtPlugin),
    .name = "DELTA",
    .source = &xt_delta_source_ops,
    .target = &xt_delta_target_ops,
};
