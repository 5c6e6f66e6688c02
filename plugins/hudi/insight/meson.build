plugin_sources += files(
  'xt-hudi-archived.c',
  'xt-hudi-dump.c',
  'xt-hudi-show.c',
  'xt-hudi-versions.c',
)
