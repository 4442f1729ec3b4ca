#!/usr/bin/env bash
# Fetches the jars of a standalone Apache Pulsar broker unless they are cached, and prints their folder. Needs Maven.
set -euo pipefail

# 4.0.8 lacks a jar that the broker needs.
version=4.0.7

jars=${XDG_CACHE_HOME:-$HOME/.cache}/headrace/pulsar-$version
if [ ! -e "$jars/complete" ]; then
  command -v mvn >/dev/null || {
    echo "The test broker needs Java 17 and Maven. On Debian: apt-get install default-jre-headless maven" >&2
    exit 1
  }
  echo "Fetching Apache Pulsar $version..." >&2
  mkdir -p "$jars"
  cp -f "$(dirname "$0")/pom.xml" "$jars"
  mvn -B -q -f "$jars/pom.xml" -Dpulsar.version=$version -DoutputDirectory="$jars" dependency:copy-dependencies >&2
  touch "$jars/complete"
fi
echo "$jars"
