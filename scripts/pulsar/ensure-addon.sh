#!/usr/bin/env bash
# Makes pulsar-client load in a clone, where npm does not run its install script: downloads the addon, or else builds it.
set -euo pipefail
cd "$(dirname "$0")/../.."

node -e "require('pulsar-client')" 2>/dev/null && exit

# npm 10 ignores allowScripts, and removes an optional package whose install script fails.
[ -d node_modules/pulsar-client ] || npm ci --include=dev --include=optional --ignore-scripts --no-audit --no-fund

echo "Downloading the Pulsar client's addon..." >&2
if ! failure=$(scripts/pulsar/prebuilt.sh 2>&1); then
  tail -n 1 <<<"$failure" >&2
  echo 'No prebuilt addon could be had. Building it...' >&2
  scripts/pulsar/addon.sh >/dev/null
fi
node -e "require('pulsar-client')"
