#!/usr/bin/env bash
# Runs a standalone Apache Pulsar broker on loopback, in the foreground. Needs Java 17 and Maven.
# Usage: broker.sh DATA_DIR BROKER_PORT HTTP_PORT [setting=value ...]
set -euo pipefail

data=${1:?data folder} broker_port=${2:?broker port} http_port=${3:?HTTP port}
shift 3

jars=$("$(dirname "$0")/jars.sh")

mkdir -p "$data"
cd "$data"
# nettyMaxFrameSizeBytes is as in Pulsar's own standalone.conf: a full chunk of a large message exceeds the bookie's default.
printf '%s\n' \
  clusterName=standalone \
  bindAddress=127.0.0.1 advertisedAddress=127.0.0.1 listeningInterface=lo allowLoopback=true \
  brokerServicePort="$broker_port" webServicePort="$http_port" \
  managedLedgerDefaultEnsembleSize=1 managedLedgerDefaultWriteQuorum=1 managedLedgerDefaultAckQuorum=1 \
  diskUsageThreshold=0.9999 diskUsageWarnThreshold=0.9999 \
  nettyMaxFrameSizeBytes=5253120 \
  "$@" >standalone.conf

opens=(java.base/{java.io,java.lang,java.nio,java.util.zip,jdk.internal.misc,jdk.internal.platform,sun.net}
  java.management/sun.management jdk.management/com.sun.management.internal)
opens=("${opens[@]/#/--add-opens=}")

exec java -Xmx1g -XX:MaxDirectMemorySize=1g -Djava.net.preferIPv4Stack=true "${opens[@]/%/=ALL-UNNAMED}" \
  -cp "$jars/*" org.apache.pulsar.PulsarStandaloneStarter \
  --config standalone.conf --no-functions-worker --no-stream-storage
