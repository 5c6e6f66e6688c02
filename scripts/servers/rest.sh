#!/usr/bin/env bash
# Installs the REST catalog that Apache Iceberg tests its own clients against.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../common.sh"

install_java
install_libraries "$cache/servers/rest" \
    org.apache.iceberg:iceberg-open-api:1.10.1:test-fixtures org.apache.iceberg:iceberg-core:1.10.1{,:tests} \
    org.apache.hadoop:hadoop-client-{api,runtime}:3.4.1 org.eclipse.jetty:jetty-servlet:11.0.26 \
    org.xerial:sqlite-jdbc:3.50.3.0 org.slf4j:slf4j-simple:2.0.17
