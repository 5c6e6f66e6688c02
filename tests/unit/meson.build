# Each folder appends to unit_tests: { 'name': NAME, 'sources': files(...), 'dependencies': [...] }.
subdir('support')

unit_tests = []
foreach name : ['base', 'text', 'json', 'compress', 'avro', 'thrift', 'parquet', 'roaring']
  subdir(name)
endforeach

foreach unit : unit_tests
  program = executable('test-' + unit['name'], unit['sources'], dependencies: [test_support_dep, unit['dependencies']])
  test(unit['name'], program, env: { 'XT_TEST_SOURCE_DIR': meson.project_source_root() / 'tests' }, timeout: 300)
endforeach
