# test_c_api.py builds these against the installed headers. This only tells clang-tidy their flags.
static_library('xt-outside', 'lines.c', 'threads.c', dependencies: core_dep, build_by_default: false)
