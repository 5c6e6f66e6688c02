#!/bin/bash
# Installs Azurite, Microsoft's emulator of Azure Storage.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../common.sh"

version=3.37.0
folder=$cache/servers/azurite

[ -f "$folder/installed-$version" ] && [ -x "$folder/node" ] && exit
if ! command -v npm >/dev/null || ! node --version | grep -Eq '^v[2-9][0-9]\.'; then
    install_conda node nodejs=22
    PATH=$cache/servers/node/bin:$PATH
fi
step "Installing Azurite $version in $folder"
mkdir -p "$folder"
npm install --prefix "$folder" --loglevel=error --no-audit --no-fund --ignore-scripts "azurite@$version"
ln -sf "$(command -v node)" "$folder/node"
touch "$folder/installed-$version"
