unit_tests += { 'name': 'roaring', 'sources': files('test-roaring.c'), 'dependencies': [roaring_dep, text_dep] }
