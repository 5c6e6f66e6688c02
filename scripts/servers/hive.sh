#!/usr/bin/env bash
# Installs the standalone Hive Metastore 4.0. Version 2.3 needs nothing: it is among PySpark's jars.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../common.sh"

version=4.0.1
folder=$cache/servers/hive

install_java
[ -d "$folder/$version" ] && exit
install_libraries "$folder/more" \
    org.apache.hadoop:hadoop-client-{api,runtime,minicluster}:3.4.1 commons-io:commons-io:2.16.1 \
    com.google.code.gson:gson:2.10.1 javax.servlet:javax.servlet-api:3.1.0 \
    commons-collections:commons-collections:3.2.2 org.apache.httpcomponents:httpclient:4.5.13
step "Fetching Hive Metastore $version"
mkdir -p "$folder/incoming"
cd "$folder"
mvn --quiet --batch-mode dependency:copy -DoutputDirectory=. \
    -Dartifact="org.apache.hive:hive-standalone-metastore-server:$version:tar.gz:bin"
tar -xzf "hive-standalone-metastore-server-$version-bin.tar.gz" -C incoming --strip-components=1
rm "hive-standalone-metastore-server-$version-bin.tar.gz"
mv incoming "$version"
