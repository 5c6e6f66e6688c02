plugin_sources += files(
  'xt-hudi-versions.c',
)
