plugin_sources = files(
  'xt-hive-client.c',
  'xt-hive-lock.c',
  'xt-hive-partitions.c',
  'xt-hive-plugin.c',
  'xt-hive-socket.c',
  'xt-hive-table.c',
)
plugin_deps = [text_dep, thrift_dep]
