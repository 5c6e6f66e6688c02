/* xt-catalog-file.h: the YAML file of --catalogSyncConfig, as XTable's RunCatalogSync takes it. */
#pragma once
#include "xt-dataset.h"

/* As xt_dataset_file_parse(). */
GPtrArray *xt_catalog_file_parse(XtView text, const XtSettings *flags, GError **error);
