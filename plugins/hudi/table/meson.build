plugin_sources += files(
  'xt-hudi-commit.c',
  'xt-hudi-config.c',
  'xt-hudi-name.c',
  'xt-hudi-schema.c',
  'xt-hudi-timeline.c',
)
