cli_deps = [core_dep, json_dep, dependency('yaml-0.1', include_type: 'system')]
cli_lib = static_library('xt-cli',
  'xt-arguments.c',
  'xt-catalog-file.c',
  'xt-console.c',
  'xt-continuous.c',
  'xt-crew.c',
  'xt-dataset-file.c',
  'xt-dataset.c',
  'xt-grid.c',
  'xt-json-lines.c',
  'xt-option.c',
  'xt-pages.c',
  'xt-program.c',
  'xt-report.c',
  'xt-roster.c',
  'xt-runner.c',
  'xt-sheet.c',
  'xt-spelling.c',
  'xt-summaries.c',
  'xt-verdicts.c',
  'xt-xtable-catalog.c',
  'xt-yaml-keys.c',
  'xt-yaml.c',
  dependencies: cli_deps,
)
cli_dep = declare_dependency(link_with: cli_lib, include_directories: '.', dependencies: cli_deps)

# The way from bindir to libdir, so that an installed tree can be moved.
bin_parts = (get_option('prefix') / get_option('bindir')).split('/')
lib_parts = (get_option('prefix') / get_option('libdir')).split('/')
shared_parts = 0
program_rpath = '$ORIGIN'
foreach i : range(bin_parts.length())
  if shared_parts == i and i < lib_parts.length() and bin_parts[i] == lib_parts[i]
    shared_parts += 1
  else
    program_rpath = program_rpath / '..'
  endif
endforeach
foreach i : range(shared_parts, lib_parts.length())
  program_rpath = program_rpath / lib_parts[i]
endforeach

programs = []
foreach name : ['xt-inspect', 'xt-sync', 'xt-verify']
  programs += executable(name, name + '.c', dependencies: cli_dep, install: true, install_dir: program_dir,
    install_rpath: program_rpath)
endforeach
microhttpd_dep = dependency('libmicrohttpd', version: '>= 0.9.75', required: get_option('serve'), include_type: 'system')
if microhttpd_dep.found()
  subdir('serve')
  programs += executable('xt-serve', 'xt-serve.c', dependencies: serve_dep, install: true, install_rpath: program_rpath)
endif
alias_target('programs', programs, plugin_modules)
