unit_tests += [
  { 'name': 'text-number', 'sources': files('test-number.c'), 'dependencies': [text_dep, math_dep] },
  { 'name': 'text-calendar', 'sources': files('test-calendar.c'), 'dependencies': [text_dep] },
  { 'name': 'text-properties', 'sources': files('test-properties.c'), 'dependencies': [text_dep] },
  { 'name': 'text-strings', 'sources': files('test-strings.c'), 'dependencies': [text_dep] },
]
