/* xt-dataset-file.h: the YAML file of --datasetconfig. */
#pragma once
#include "xt-dataset.h"

/* @flags: what the command line says, which wins over the file.
 * @warnings: gains a text for each key that is ignored.
 * Returns: (transfer full): at least one XtDataset, or NULL with XT_ERROR_USAGE. Every message starts with
 * "line N: ", and the caller adds the file's name. */
GPtrArray *xt_dataset_file_parse(XtView text, const XtSettings *flags, GPtrArray *warnings, GError **error);
