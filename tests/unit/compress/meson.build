unit_tests += { 'name': 'compress', 'sources': files('test-compress.c'), 'dependencies': [compress_dep] }
