core_dep = declare_dependency(include_directories: 'include', dependencies: base_dep)
