# Each folder appends to unit_tests: { 'name': NAME, 'sources': files(...), 'dependencies': [...] }.
subdir('support')

unit_tests = []
foreach name : ['base', 'text', 'json', 'compress', 'avro', 'thrift', 'parquet', 'roaring', 'core', 'cli']
  subdir(name)
endforeach
if curl_dep.found()
  subdir('http')
  subdir('aws')
endif
foreach plugin : plugin_test_deps.keys()
  if import('fs').is_dir('plugins' / plugin)
    subdir('plugins' / plugin)
  endif
endforeach

foreach unit : unit_tests
  program = executable('test-' + unit['name'], unit['sources'], dependencies: [test_support_dep, unit['dependencies']])
  test(unit['name'], program,
    env: {
      'XT_TEST_SOURCE_DIR': meson.project_source_root() / 'tests',
      'XT_PLUGIN_PATH': meson.project_build_root() / 'plugins',
    },
    depends: plugin_modules,
    timeout: 300,
  )
endforeach
