# Each folder sets plugin_sources and plugin_deps. Unit tests link plugin_test_deps[FORMAT].
plugin_map = meson.current_source_dir() / 'plugin.map'
plugin_modules = []
plugin_test_deps = {}

foreach format : formats
  if get_option(format).disabled()
    continue
  endif
  plugin_sources = []
  plugin_deps = []
  subdir(format)
  if plugin_sources.length() == 0
    continue
  endif
  objects = static_library('xt-' + format + '-objects', plugin_sources,
    dependencies: [plugin_deps, core_dep.partial_dependency(includes: true, compile_args: true)])
  plugin_modules += shared_library('xt-' + format,
    link_whole: objects,
    dependencies: [plugin_deps, core_dep],
    link_args: '-Wl,--version-script=' + plugin_map,
    link_depends: plugin_map,
    install: true,
    install_dir: get_option('libdir') / plugin_folder,
    install_rpath: '$ORIGIN/..',
  )
  plugin_test_deps += {
    format: declare_dependency(link_with: objects, include_directories: format,
      dependencies: [plugin_deps, core_private_dep]),
  }
endforeach
