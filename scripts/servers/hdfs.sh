#!/bin/bash
# Installs the jars of Hadoop's mini cluster, and Kerberos for the tests of SPNEGO.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../common.sh"

install_java
install_packages curl krb5-kdc krb5-admin-server krb5-user
# Without jaxb-api the cluster starts, but WebHDFS fails.
install_libraries "$cache/servers/hdfs" \
    org.apache.hadoop:hadoop-client-{api,runtime,minicluster}:3.4.1 javax.xml.bind:jaxb-api:2.3.1
