plugin_sources = files(
  'xt-parquet-plugin.c',
  'xt-plain-cataloging.c',
  'xt-plain-dump.c',
  'xt-plain-listing.c',
  'xt-plain-memo.c',
  'xt-plain-partitions.c',
  'xt-plain-snapshot.c',
  'xt-plain-union.c',
  'xt-plain-walk.c',
)
plugin_deps = [compress_dep, json_dep, parquet_dep, text_dep]
