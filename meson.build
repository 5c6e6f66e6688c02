project('xtkit', 'c',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=release', 'b_pie=true'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72',
  cc.get_supported_arguments(
    '-fvisibility=hidden', '-fno-semantic-interposition', '-ffunction-sections', '-fdata-sections',
    '-Wshadow', '-Wmissing-prototypes', '-Wstrict-prototypes', '-Wformat=2', '-Wvla',
    '-Wno-unused-parameter', '-Wno-missing-field-initializers',
  ),
  language: 'c',
)
add_project_link_arguments(cc.get_supported_link_arguments('-Wl,--gc-sections'), language: 'c')
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', '-fno-sanitize-recover=all', language: 'c')
endif

# Hardening. A "plain" build leaves it to the distribution's flags, and sanitizers have checks of their own.
if get_option('optimization') in ['1', '2', '3', 's'] and get_option('b_sanitize') == 'none'
  add_project_arguments(
    '-U_FORTIFY_SOURCE', '-D_FORTIFY_SOURCE=2',
    cc.get_supported_arguments('-fstack-protector-strong', '-fstack-clash-protection', '-fcf-protection'),
    language: 'c',
  )
  add_project_link_arguments(cc.get_supported_link_arguments('-Wl,-z,relro', '-Wl,-z,now'), language: 'c')
endif

glib_dep = dependency('glib-2.0', version: '>= 2.72', include_type: 'system')
math_dep = cc.find_library('m', required: false)
with_tsan = get_option('b_sanitize').contains('thread')
if with_tsan
  subdir('tests/threads')
endif

# One plugin each, in plugins/FORMAT, plugins/stores/STORE and plugins/catalogs/CATALOG.
formats = ['delta', 'hudi', 'iceberg', 'paimon', 'parquet']
stores = ['azure', 'gcs', 'hdfs', 's3']
catalogs = ['glue', 'hive', 'rest']
plugin_folder = 'xtkit'

# Only these plugins link libcurl. Without it, those whose option is "auto" are left out.
http_plugins = stores + ['glue', 'rest']
curl_dep = dependency('', required: false)
foreach name : http_plugins
  if not curl_dep.found()
    curl_dep = dependency('libcurl', version: '>= 7.80', required: get_option(name), include_type: 'system')
  endif
endforeach

# For pip, the library, the plugins and the programs go inside the Python package.
for_pip = get_option('pip')
library_dir = get_option('libdir')
program_dir = get_option('bindir')
if for_pip
  python = import('python').find_installation()
  library_dir = python.get_install_dir(pure: false) / 'xtkit' / 'lib'
  program_dir = python.get_install_dir(pure: false) / 'xtkit' / 'bin'
  # The meson-python that Python 3.9 gets ignores install_rpath.
  add_project_link_arguments('-Wl,-rpath,$ORIGIN/../lib', language: 'c')
endif

subdir('libs')
subdir('core')
subdir('plugins')
subdir('cli')
subdir('bindings/python')
if not for_pip
  subdir('packaging')
endif

cmocka_dep = dependency('cmocka', required: get_option('tests'))
if with_tsan or cmocka_dep.found()
  executable('xt-planted-race', 'tests/threads/xt-planted-race.c', dependencies: core_private_dep)
endif
if cmocka_dep.found()
  subdir('tests/unit')
  subdir('tests/faults')
  subdir('tests/stores')
  subdir('tests/interop/c')
endif
if curl_dep.found() and (cmocka_dep.found() or get_option('fuzz'))
  subdir('tests/fuzz')
endif
