unit_tests += [
  { 'name': 'json-reader', 'sources': files('test-reader.c'), 'dependencies': [json_dep] },
  { 'name': 'json-writer', 'sources': files('test-writer.c'), 'dependencies': [json_dep] },
  { 'name': 'json-tree', 'sources': files('test-tree.c'), 'dependencies': [json_dep] },
]
