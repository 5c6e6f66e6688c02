#!/bin/bash
# The tests' Python, in which the package xtkit is that of this checkout, on the build that XT_SYNC belongs to.
# Usage: tests/python/python.sh -m pytest tests/python
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
XT_SYNC=$(realpath "${XT_SYNC:-$root/build/cli/xt-sync}")
export XT_SYNC XT_PYTHON_LIBRARY=${XT_SYNC%/cli/*}/bindings/python/libxtkit-python.so
export PYTHONPATH=$root/bindings/python${PYTHONPATH:+:$PYTHONPATH}

# ASan must be loaded first, and with the C++ library, whose exceptions it intercepts. Python frees little at exit.
libraries=$(ldd "$XT_PYTHON_LIBRARY")
if [[ $libraries = *libasan* ]]; then
    LD_PRELOAD=$(awk '/libasan|libstdc\+\+/ { printf "%s ", $3 }' <<<"$libraries")
    export LD_PRELOAD ASAN_OPTIONS=detect_leaks=0:intercept_tls_get_addr=0 G_SLICE=always-malloc
    export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
fi
exec "${XTKIT_CACHE:-$HOME/.cache/xtkit}/venv/bin/python" "$@"
