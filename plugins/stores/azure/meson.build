plugin_sources = files('xt-azure-container.c', 'xt-azure-identity.c', 'xt-azure-plugin.c', 'xt-azure-settings.c',
  'xt-azure-sign.c', 'xt-azure-write.c')
plugin_deps = [remote_dep]
