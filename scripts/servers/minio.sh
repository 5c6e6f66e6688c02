#!/bin/bash
# Installs MinIO, the S3 server of the tests.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../common.sh"

install_conda minio minio-server=2025.01.20.14.49.07
