#!/bin/bash
# Installs schemathesis, which tests xt-serve against its OpenAPI file, in an environment of its own.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../common.sh"

venv=$cache/servers/schemathesis
install_python tests/interop/openapi/requirements.txt
