#!/bin/bash
# Builds fake-gcs-server, which stands in for Google Cloud Storage. Neither Debian nor conda-forge has it.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../common.sh"

version=1.56.1
folder=$cache/servers/gcs

[ -f "$folder/installed-$version" ] && exit
if ! go version 2>/dev/null | grep -Eq ' go1\.(2[6-9]|[3-9][0-9])'; then
    install_conda go go-nocgo=1.26.3
    PATH=$cache/servers/go/bin:$PATH
fi
step "Building fake-gcs-server $version"
# The build takes longer than all tests that use it, so it leaves out optimisation and the extras of gRPC.
GOBIN=$folder CGO_ENABLED=0 GOGC=400 go install -tags disable_grpc_modules -gcflags='all=-N -l -dwarf=false' \
    -ldflags='-s -w' "github.com/fsouza/fake-gcs-server@v$version"
touch "$folder/installed-$version"
