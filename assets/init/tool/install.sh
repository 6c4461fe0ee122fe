#!/bin/sh
# Installs the packed kyma-gitops beside this script into a new folder: FOLDER/bin then holds the command.
# Dependencies come at the versions of its lockfile, and none of their install scripts runs.
set -eu
folder=${1:?usage: install.sh FOLDER}

mkdir -p "$folder/bin"
tar -xzf "$(dirname "$0")/kyma-gitops.tgz" -C "$folder"
cd "$folder/package"
npm ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error
chmod +x dist/bin/main.js
ln -sf ../package/dist/bin/main.js ../bin/kyma-gitops
