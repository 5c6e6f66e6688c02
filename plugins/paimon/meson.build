plugin_sources = files(
  'xt-paimon-folders.c',
  'xt-paimon-layout.c',
  'xt-paimon-log.c',
  'xt-paimon-manifest.c',
  'xt-paimon-merge.c',
  'xt-paimon-plugin.c',
  'xt-paimon-reach.c',
  'xt-paimon-row.c',
  'xt-paimon-rules.c',
  'xt-paimon-scan.c',
  'xt-paimon-schema.c',
  'xt-paimon-section.c',
  'xt-paimon-stats.c',
  'xt-paimon-type.c',
  'xt-paimon-vectors.c',
  'xt-paimon-version.c',
)
plugin_deps = [avro_dep, json_dep, roaring_dep, text_dep]
