openapi: 3.0.3
info:
  title: xt-serve
  version: "1"
  description: >-
    Makes a table readable in other formats. Clients that were written for Apache XTable's REST service, from its
    specification or against its server, need no change. A conversion is safe to repeat.
  license: {name: Apache-2.0}
servers:
  - url: http://127.0.0.1:8080
security:
  - token: []
  - {}

paths:
  /v1/conversion/table:
    post:
      operationId: convertTable
      summary: Bring a table's targets up to date
      parameters:
        - name: Prefer
          in: header
          description: With `respond-async`, the reply is 202 at once. Other preferences are ignored.
          schema: {type: string}
          example: respond-async
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ConvertTableRequest"}
      responses:
        "200": {$ref: "#/components/responses/Converted"}
        "202":
          description: The conversion is queued.
          headers:
            Location: {$ref: "#/components/headers/Location"}
            Preference-Applied: {required: true, schema: {type: string, enum: [respond-async]}}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SubmittedConversionResponse"}
          links:
            poll:
              operationId: getConversionStatus
              parameters: {conversion-id: "$response.body#/conversion-id"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/NotJson"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "429": {$ref: "#/components/responses/Busy"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Draining"}

  /v1/conversion/table/{conversion-id}:
    get:
      operationId: getConversionStatus
      summary: Poll an asynchronous conversion
      description: Once it is over, the reply is the one that a synchronous request would have had.
      parameters:
        - {name: conversion-id, in: path, required: true, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Converted"}
        "202":
          description: The conversion waits or runs.
          headers:
            Location: {$ref: "#/components/headers/Location"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SubmittedConversionResponse"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "500": {$ref: "#/components/responses/Failed"}
        "503": {$ref: "#/components/responses/Draining"}

  /healthz:
    get:
      operationId: getHealth
      summary: Whether the server takes work
      security: []
      responses:
        "200":
          description: It does, whatever the state of its tables.
          content:
            application/json:
              schema:
                type: object
                required: [status]
                properties:
                  status: {type: string, enum: [ok]}
        "503": {$ref: "#/components/responses/Draining"}

  /metrics:
    get:
      operationId: getMetrics
      summary: Lag, duration and failures of each table
      security: [{token: []}, {password: []}, {}]
      responses:
        "200":
          description: Prometheus's text format.
          content:
            text/plain:
              schema: {type: string}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}

  /:
    get:
      operationId: getStatusPage
      summary: Each table's formats, lag and last error, for people
      security: [{token: []}, {password: []}, {}]
      responses:
        "200":
          description: A web page.
          content:
            text/html:
              schema: {type: string}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}

  /openapi.yaml:
    get:
      operationId: getOpenApi
      summary: This file
      security: []
      responses:
        "200":
          description: OpenAPI 3.0.
          content:
            application/yaml:
              schema: {type: object}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: Needed if the server was started with a token.}
    password: {type: http, scheme: basic, description: "For browsers: any user, and the token as the password."}

  headers:
    Location: {description: The path to poll., required: true, schema: {type: string}}

  schemas:
    ConvertTableRequest:
      type: object
      required: [source-table-path, target-formats]
      properties:
        source-table-path:
          type: string
          description: An absolute path or a URL, at or below one of the server's `--allow` prefixes.
        target-formats:
          type: array
          minItems: 1
          uniqueItems: true
          items: {type: string, description: "ICEBERG, DELTA or HUDI."}
        source-format:
          type: string
          nullable: true
          description: HUDI, ICEBERG, DELTA, PAIMON or PARQUET. By default it is detected.
        source-table-name:
          type: string
          nullable: true
          description: By default the last part of the path.
        source-data-path:
          type: string
          nullable: true
          description: The folder of the data files, where the targets go. By default the table's own.
        configurations:
          type: object
          nullable: true
          description: >-
            These are xt-sync's flags of the same names. Its other settings are forbidden (403), and any further key is
            ignored.
          properties:
            partition-spec: {$ref: "#/components/schemas/Setting"}
            target-path: {$ref: "#/components/schemas/Setting"}
            namespace: {$ref: "#/components/schemas/Setting"}
            mode: {$ref: "#/components/schemas/Setting"}
            max-replay: {$ref: "#/components/schemas/Setting"}
            stats: {$ref: "#/components/schemas/Setting"}
            view: {$ref: "#/components/schemas/Setting"}
            iceberg-version: {$ref: "#/components/schemas/Setting"}
            accept: {$ref: "#/components/schemas/Setting"}
            readers: {$ref: "#/components/schemas/Setting"}
            verify: {$ref: "#/components/schemas/Setting"}
            deep: {$ref: "#/components/schemas/Setting"}
          additionalProperties: {$ref: "#/components/schemas/Setting"}
      example:
        source-format: HUDI
        source-table-name: people
        source-table-path: /data/people
        target-formats: [ICEBERG, DELTA]
        configurations: {partition-spec: "city:VALUE"}

    Setting: {type: string, nullable: true}

    ConvertTableResponse:
      type: object
      required: [conversions, convertedTables, sync]
      properties:
        conversions:
          type: array
          description: One for each requested format, in their order.
          items: {$ref: "#/components/schemas/TargetTable"}
        convertedTables:
          type: array
          description: The same, under the name that XTable's server uses.
          items: {$ref: "#/components/schemas/TargetTable"}
        ignored-configurations:
          type: array
          description: The keys that meant nothing, if there were any.
          items: {type: string}
        sync: {$ref: "#/components/schemas/Sync"}

    TargetTable:
      type: object
      required: [target-format, target-metadata-path]
      properties:
        target-format: {type: string}
        target-metadata-path:
          type: string
          description: Iceberg's current metadata file, Delta's `_delta_log`, or Hudi's `.hoodie`.
        target-schema:
          type: string
          description: The JSON of an Iceberg, Spark or Avro schema, as the target stores it.

    SubmittedConversionResponse:
      type: object
      required: [conversion-id]
      properties:
        conversion-id: {type: string, format: uuid}

    Sync:
      type: object
      description: What `xt-sync --json` prints for a table. Its manual has all the keys.
      required: [status, targets, warnings]
      properties:
        status: {$ref: "#/components/schemas/Status"}
        warnings: {type: array, items: {type: string}}
        targets:
          type: array
          items:
            type: object
            required: [format, status, commits]
            properties:
              format: {type: string}
              status: {$ref: "#/components/schemas/Status"}
              error: {type: string, nullable: true}
              commits: {type: integer, minimum: 0}

    Status: {type: string, enum: [synced, up-to-date, skipped, refused, failed, invalid]}

    ErrorModel:
      type: object
      required: [message, type, code]
      properties:
        message: {type: string, description: "The cause, and the way out."}
        type:
          type: string
          enum: [BadRequest, Unauthorized, Forbidden, NotFound, NoSuchTable, MethodNotAllowed, ContentTooLarge,
                 UnsupportedMediaType, InvalidValue, SyncRefused, TooManyRequests, SyncFailed, ServiceUnavailable]
        code: {type: integer, minimum: 400, maximum: 599, description: The status of the reply.}
        sync: {$ref: "#/components/schemas/Sync"}

  responses:
    Converted:
      description: Every target is up to date.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/ConvertTableResponse"}
    BadRequest:
      description: The body is no JSON, or does not have the schema's shape.
      content: {application/json: {schema: {$ref: "#/components/schemas/ErrorModel"}}}
    Unauthorized:
      description: The token is missing or wrong.
      headers:
        WWW-Authenticate: {required: true, schema: {type: string}}
      content: {application/json: {schema: {$ref: "#/components/schemas/ErrorModel"}}}
    Forbidden:
      description: A location is outside the allowed prefixes, a setting is not a client's, or the caller is another site.
      content: {application/json: {schema: {$ref: "#/components/schemas/ErrorModel"}}}
    NotFound:
      description: No such conversion is kept. It is safe to request it again.
      content: {application/json: {schema: {$ref: "#/components/schemas/ErrorModel"}}}
    TooLarge:
      description: The body has more than 64 KiB.
      content: {application/json: {schema: {$ref: "#/components/schemas/ErrorModel"}}}
    NotJson:
      description: The body is not declared as JSON.
      content: {application/json: {schema: {$ref: "#/components/schemas/ErrorModel"}}}
    Unprocessable:
      description: >-
        A value is wrong (InvalidValue), there is no such table (NoSuchTable), or a target cannot be exact
        (SyncRefused). A retry will not help.
      content: {application/json: {schema: {$ref: "#/components/schemas/ErrorModel"}}}
    Busy:
      description: The queue, or the store of results, is full.
      headers:
        Retry-After: {required: true, schema: {type: integer}}
      content: {application/json: {schema: {$ref: "#/components/schemas/ErrorModel"}}}
    Failed:
      description: A target failed. `sync` tells how each one stands.
      content: {application/json: {schema: {$ref: "#/components/schemas/ErrorModel"}}}
    Draining:
      description: The server is shutting down.
      content: {application/json: {schema: {$ref: "#/components/schemas/ErrorModel"}}}
