#!/bin/bash
# Installs Chromium, which the tests of xt-serve's status page drive.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../common.sh"

install_packages chromium fonts-dejavu-core
