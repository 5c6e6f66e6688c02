plugin_sources += files(
  'xt-hfile-reader.c',
  'xt-hfile-writer.c',
  'xt-hudi-index.c',
  'xt-hudi-log.c',
  'xt-hudi-metadata.c',
  'xt-hudi-record.c',
  'xt-hudi-stats.c',
)
