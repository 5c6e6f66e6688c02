unit_tests += { 'name': 'thrift', 'sources': files('test-thrift.c'), 'dependencies': [thrift_dep] }
unit_tests += { 'name': 'thrift-binary', 'sources': files('test-thrift-binary.c'), 'dependencies': [thrift_dep] }
