# Built in any case, so that the tests can run the package from this folder. Installed only for pip.
python_library = shared_library('xtkit-python', 'xt-python.c',
  dependencies: cli_dep,
  link_args: '-Wl,--exclude-libs,ALL',
  install: for_pip,
  install_dir: library_dir,
)
alias_target('python', python_library, programs, plugin_modules)

if for_pip
  python.install_sources(
    'xtkit/__init__.py',
    'xtkit/_call.py',
    'xtkit/_errors.py',
    'xtkit/_inspect.py',
    'xtkit/_json.py',
    'xtkit/_native.py',
    'xtkit/_options.py',
    'xtkit/_programs.py',
    'xtkit/_records.py',
    'xtkit/_results.py',
    'xtkit/_sync.py',
    'xtkit/py.typed',
    'xtkit/spark.py',
    subdir: 'xtkit',
    pure: false,
  )
endif
