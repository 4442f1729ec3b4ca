#!/usr/bin/env bash
# Downloads pulsar-client's prebuilt addon, as its install script would. Run it in the project's root, after `npm ci`.
set -euo pipefail

cd node_modules/pulsar-client
# Not `npm run install`: that falls back to a build which needs the C++ client, and buries the download's error.
npx --no node-pre-gyp -- install --update-binary --loglevel=error
node GenCertFile.js
