config = configure_file(output: 'xt-config.h', configuration: {
  'XT_VERSION': '"@0@"'.format(meson.project_version()),
  'XT_FORMATS': '"@0@"'.format(','.join(formats).to_upper()),
  'XT_STORES': '"@0@"'.format(','.join(stores).to_upper()),
  'XT_CATALOGS': '"@0@"'.format(','.join(catalogs).to_upper()),
  'XT_PLUGIN_FOLDER': '"@0@"'.format(plugin_folder),
})

core_sources = files(
  'catalog/xt-entry.c',
  'files/xt-binding.c',
  'files/xt-footer.c',
  'files/xt-inspection.c',
  'files/xt-key-merge.c',
  'files/xt-rows.c',
  'files/xt-statistics.c',
  'files/xt-stored.c',
  'files/xt-survey.c',
  'model/xt-date-pattern.c',
  'model/xt-file.c',
  'model/xt-folders.c',
  'model/xt-schema.c',
  'model/xt-table.c',
  'model/xt-value.c',
  'runtime/xt-context.c',
  'runtime/xt-job.c',
  'runtime/xt-loader.c',
  'runtime/xt-pool.c',
  'runtime/xt-readers.c',
  'runtime/xt-request.c',
  'store/xt-io.c',
  'store/xt-listing.c',
  'store/xt-local-store.c',
  'store/xt-location.c',
  'store/xt-store-cache.c',
  'sync/xt-detect.c',
  'sync/xt-difference.c',
  'sync/xt-digest-set.c',
  'sync/xt-entries.c',
  'sync/xt-lane.c',
  'sync/xt-open.c',
  'sync/xt-replay.c',
  'sync/xt-result.c',
  'sync/xt-route.c',
  'sync/xt-spool.c',
  'sync/xt-staging.c',
  'sync/xt-state.c',
  'sync/xt-step.c',
  'sync/xt-sync.c',
)
core_includes = include_directories('.', 'include', 'catalog', 'files', 'model', 'runtime', 'store', 'sync')
core_deps = [
  base_dep, text_dep, json_dep, compress_dep, parquet_dep, roaring_dep, math_dep,
  dependency('gmodule-no-export-2.0', include_type: 'system'),
  cc.find_library('dl', required: false),
]

core_objects = static_library('xtkit-objects', core_sources, include_directories: core_includes, dependencies: core_deps)
core_lib = shared_library('xtkit',
  link_whole: [core_objects, base_lib],
  dependencies: core_deps,
  version: meson.project_version(),
  soversion: 0,
  install: true,
)
core_dep = declare_dependency(link_with: core_lib, include_directories: 'include', dependencies: base_dep)

# For unit tests, which also need what the library does not export, such as a job to call a plugin with.
core_private_dep = declare_dependency(link_with: core_objects, include_directories: core_includes, dependencies: core_deps)
