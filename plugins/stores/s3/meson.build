plugin_sources = files('xt-s3-bucket.c', 'xt-s3-plugin.c', 'xt-s3-write.c')
plugin_deps = [remote_dep, aws_dep]
