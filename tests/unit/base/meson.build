unit_tests += { 'name': 'base', 'sources': files('test-base.c'), 'dependencies': [] }
