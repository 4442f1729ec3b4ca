#!/usr/bin/env bash
# Builds pulsar-client's native addon where its prebuilt download is out of reach (Linux, x64 or arm64).
# Run it in the project's root, after `npm ci`. Needs g++, make, pip and micromamba.
set -euo pipefail

# The C++ client that pulsar-client 1.17.0 wraps, and Apache's Python wheel that bundles the same one.
cpp_version=4.1.0 wheel_version=3.11.0

cd node_modules/pulsar-client
node -e "require('.')" 2>/dev/null && exit
grep -qx "CPP_CLIENT_VERSION=$cpp_version" pulsar-client-cpp.txt || {
  echo "This pulsar-client does not wrap the C++ client $cpp_version: update the versions in $0" >&2
  exit 1
}

for tool in g++ make pip micromamba; do
  command -v $tool >/dev/null || {
    echo "Building the Pulsar client's addon needs g++, make, pip and micromamba, and $tool is missing." >&2
    exit 1
  }
done

cache=${XDG_CACHE_HOME:-$HOME/.cache}/headrace/libpulsar-$cpp_version
if [ ! -e "$cache/lib/libpulsar.so" ]; then
  rm -rf "$cache"
  # Headers only: conda-forge's library needs a newer libstdc++ than the one Node has loaded.
  micromamba create -y -q -p "$cache/conda" -c conda-forge --platform linux-64 --no-deps libpulsar=$cpp_version
  pip install -q --no-deps --only-binary :all: --target "$cache/wheel" pulsar-client==$wheel_version
  mv "$cache/wheel/pulsar_client.libs" "$cache/lib"
  ln -s "$cache"/lib/libpulsar-*.so "$cache/lib/libpulsar.so"
fi

node_prefix=$(node -p "path.resolve(process.execPath, '../..')")
CPLUS_INCLUDE_PATH=$cache/conda/include LDFLAGS="-L$cache/lib -Wl,-rpath,$cache/lib" JOBS=max \
  npx --no node-pre-gyp -- rebuild --build-from-source --nodedir="$node_prefix" --loglevel=error
node GenCertFile.js
