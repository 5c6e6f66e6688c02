crypto_dep = dependency('libcrypto', version: '>= 1.1.1', required: get_option('gcs'), include_type: 'system')
if crypto_dep.found()
  plugin_sources = files('xt-gcs-bucket.c', 'xt-gcs-identity.c', 'xt-gcs-jwt.c', 'xt-gcs-plugin.c', 'xt-gcs-write.c')
  plugin_deps = [remote_dep, crypto_dep]
endif
