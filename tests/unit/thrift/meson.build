unit_tests += { 'name': 'thrift', 'sources': files('test-thrift.c'), 'dependencies': [thrift_dep] }
