unit_tests += { 'name': 's3-bucket', 'sources': files('test-s3-bucket.c'), 'dependencies': plugin_test_deps['s3'] }
unit_tests += { 'name': 'store-cache', 'sources': files('test-store-cache.c'), 'dependencies': core_private_dep }
