plugin_sources = files('xt-hdfs-cluster.c', 'xt-hdfs-identity.c', 'xt-hdfs-plugin.c', 'xt-hdfs-read.c',
  'xt-hdfs-site.c', 'xt-hdfs-tokens.c', 'xt-hdfs-write.c')
plugin_deps = [remote_dep]
