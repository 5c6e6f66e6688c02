plugin_sources += files('xt-hudi-cataloging.c', 'xt-hudi-spark-schema.c')
