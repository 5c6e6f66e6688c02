# Each folder sets plugin_sources and plugin_deps. Unit tests link plugin_test_deps[NAME].
plugin_map = meson.current_source_dir() / 'plugin.map'
plugin_modules = []
plugin_test_deps = {}

plugins = []
foreach name : formats
  plugins += { 'name': name, 'folder': name, 'file': 'xt-' + name }
endforeach
foreach name : stores
  plugins += { 'name': name, 'folder': 'stores' / name, 'file': 'xt-store-' + name }
endforeach
foreach name : catalogs
  plugins += { 'name': name, 'folder': 'catalogs' / name, 'file': 'xt-catalog-' + name }
endforeach

if curl_dep.found()
  subdir('stores/common')
  subdir('catalogs/common')
endif

foreach plugin : plugins
  if get_option(plugin['name']).disabled() or (plugin['name'] in http_plugins and not curl_dep.found())
    continue
  endif
  plugin_sources = []
  plugin_deps = []
  subdir(plugin['folder'])
  if plugin_sources.length() == 0
    continue
  endif
  objects = static_library(plugin['file'] + '-objects', plugin_sources,
    dependencies: [plugin_deps, core_dep.partial_dependency(includes: true, compile_args: true)])
  plugin_modules += shared_library(plugin['file'],
    link_whole: objects,
    dependencies: [plugin_deps, core_dep],
    link_args: '-Wl,--version-script=' + plugin_map,
    link_depends: plugin_map,
    install: true,
    install_dir: library_dir / plugin_folder,
    install_rpath: '$ORIGIN/..',
  )
  plugin_test_deps += {
    plugin['name']: declare_dependency(link_with: objects, include_directories: plugin['folder'],
      dependencies: [plugin_deps, core_private_dep]),
  }
endforeach
