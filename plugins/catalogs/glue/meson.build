plugin_sources = files('xt-glue-client.c', 'xt-glue-partitions.c', 'xt-glue-plugin.c', 'xt-glue-table.c')
plugin_deps = [service_dep]
