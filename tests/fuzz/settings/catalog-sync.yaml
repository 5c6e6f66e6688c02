sourceCatalog:
  catalogId: source
  catalogType: HMS
  catalogProperties: { externalCatalog.hms.serverUrl: "thrift://127.0.0.1:9083" }
targetCatalogs:
  - &glue { catalogId: glue, catalogSyncClientImpl: org.apache.xtable.glue.GlueCatalogSyncClient }
  - <<: *glue
    catalogId: rest
    catalogType: REST
    catalogProperties: { uri: "http://127.0.0.1", s3.region: eu-west-1 }
datasets:
  - sourceCatalogTableIdentifier:
      tableIdentifier: { hierarchicalId: c.db.t, partitionSpec: "city:VALUE" }
    targetCatalogTableIdentifiers: &targets
      - { catalogId: glue, tableFormat: DELTA, tableIdentifier: { hierarchicalId: db.t } }
  - sourceCatalogTableIdentifier:
      storageIdentifier: { tableFormat: HUDI, tableBasePath: /t, tableName: t }
    targetCatalogTableIdentifiers: *targets
