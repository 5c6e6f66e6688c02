catalogImpl: org.apache.iceberg.hive.HiveCatalog
catalogName: c
catalogOptions:
  uri: thrift://127.0.0.1:9083
  client.region: eu-west-1
