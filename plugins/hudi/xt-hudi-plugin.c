#include "xt-hudi-source.h"
#include "xt-hudi-target.h"
#include "xt-plugin.h"

const XtPlugin xt_plugin = {
    .abi_version = XT_PLUGIN_ABI,
    .struct_size = sizeof(XtPlugin),
    .name = "HUDI",
    .source = &xt_hudi_source_ops,
    .target = &xt_hudi_target_ops,
};
