# With -Dfuzz=true each program is a libFuzzer target. Otherwise it is a test that replays inputs of the repository.
is_fuzzing = get_option('fuzz')

support_deps = [avro_dep, json_dep, parquet_dep, roaring_dep]
support_headers = []
foreach dep : support_deps + [core_dep, curl_dep]
  support_headers += dep.partial_dependency(includes: true, compile_args: true)
endforeach

# Linked whole, since nothing refers to the functions that stand in for a library's.
support_lib = static_library('xt-fuzz',
  'support/xt-fake-curl.c',
  'support/xt-fake-metastore.c',
  'support/xt-fuzz.c',
  'support/xt-memory-store.c',
  'support/xt-parts.c',
  'support/xt-sandbox.c',
  dependencies: support_headers,
)
replay_lib = static_library('xt-replay', 'support/xt-replay.c', dependencies: support_headers, build_by_default: false)
mutator_lib = static_library('xt-mutate',
  'support/xt-mutate-avro.c',
  'support/xt-mutate-parquet.c',
  'support/xt-mutate-text.c',
  'support/xt-mutate.c',
  dependencies: support_headers,
  build_by_default: false,
)
mutator_dep = is_fuzzing ? declare_dependency(link_whole: mutator_lib) : []

fuzz_programs = {
  'avro': [core_dep, mutator_dep],
  'compress': [core_dep],
  'json': [core_dep],
  'names': [core_private_dep],
  'parquet': [core_dep, mutator_dep],
  'roaring': [core_dep],
  'settings': [cli_dep, aws_dep, mutator_dep],
  'store': [core_private_dep, mutator_dep],
  'table': [core_dep, mutator_dep],
  'text': [core_dep, math_dep],
  'thrift': [core_dep, thrift_dep],
}

fuzzers = []
foreach name, dependencies : fuzz_programs
  program = executable('fuzz-' + name, 'fuzz-' + name + '.c',
    include_directories: 'support',
    dependencies: [dependencies, support_deps],
    link_whole: [support_lib, is_fuzzing ? [] : replay_lib],
    link_args: is_fuzzing ? '-fsanitize=fuzzer' : [],
    export_dynamic: true,
  )
  fuzzers += program
  findings = meson.current_source_dir() / 'findings' / name
  if not is_fuzzing and import('fs').is_dir(findings)
    test('fuzz-' + name, program,
      args: findings,
      env: { 'XT_PLUGIN_PATH': meson.project_build_root() / 'plugins' },
      depends: plugin_modules,
      timeout: 300,
    )
  endif
endforeach
alias_target('fuzzers', fuzzers, plugin_modules)
