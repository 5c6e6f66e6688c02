#include "xt-option.h"

#define HELP_COLUMN 30
#define SYNC XT_OPTION_FOR_SYNC
#define VERIFY XT_OPTION_FOR_VERIFY
#define INSPECT XT_OPTION_FOR_INSPECT
#define SERVE XT_OPTION_FOR_SERVE

const XtOption xt_options[XT_OPTION_COUNT] = {
    [XT_OPTION_BASEPATH] = { "basepath", "tableBasePath", "PATH", "the source table", XT_OPTION_NOT_WITH_FILE },
    [XT_OPTION_TARGETS] = { "targets", "targetFormats", "A,B", "target formats: ICEBERG, DELTA, HUDI",
                            XT_OPTION_LIST | XT_OPTION_NOT_WITH_FILE },
    [XT_OPTION_SOURCEFORMAT] = { "sourceformat", "sourceFormat", "FORMAT",
                                 "HUDI, ICEBERG, DELTA, PAIMON or PARQUET\n(default: detected)",
                                 XT_OPTION_NOT_WITH_FILE },
    [XT_OPTION_DATAPATH] = { "datapath", "tableDataPath", "PATH",
                             "folder of the data files, and of the targets\n(default: the base path)",
                             XT_OPTION_IGNORED_BY_FILE },
    [XT_OPTION_TARGETPATH] = { "targetpath", "targetPath", "PATH", "folder of the targets, away from the source",
                               XT_OPTION_NOT_WITH_FILE },
    [XT_OPTION_TABLENAME] = { "tablename", "tableName", "NAME", "default: the last part of the base path",
                              XT_OPTION_IGNORED_BY_FILE | SYNC },
    [XT_OPTION_NAMESPACE] = { "namespace", "namespace", "A.B", "the table's namespace", XT_OPTION_IGNORED_BY_FILE },
    [XT_OPTION_PARTITIONSPEC] = { "partitionspec", "partitionSpec", "SPEC",
                                  "partitions of a Hudi or Parquet source, as in\n"
                                  "ts:DAY:yyyy/MM/dd,city:VALUE (default: detected)",
                                  XT_OPTION_LIST | XT_OPTION_IGNORED_BY_FILE },

    [XT_OPTION_HADOOP_CONFIG] = { "hadoopConfig", "hadoopConfig", "FILE", "Hadoop's XML file, for its fs.* settings",
                                  .letter = 'p' },
    [XT_OPTION_STORAGE_OPTION] = { "storage-option", "storageOptions", "KEY=VALUE", "one setting of a store",
                                   XT_OPTION_MAP },
    [XT_OPTION_CATALOG] = { "catalog", "catalog", "URI",
                            "thrift://HOST:PORT, glue://, https://HOST,\nor a warehouse folder" },
    [XT_OPTION_CATALOG_OPTION] = { "catalog-option", "catalogOptions", "KEY=VALUE", "one setting of the catalog",
                                   XT_OPTION_MAP },
    [XT_OPTION_TABLE] = { "table", "table", "DB.NAME", "the source, by its name there; DB.* for all",
                          XT_OPTION_NOT_WITH_FILE },
    [XT_OPTION_REGISTER_AS] = { "register-as", "registerAs", "NAME",
                                "publish the targets there, as in\ndb.{table}_{format}", SYNC },

    [XT_OPTION_DRY_RUN] = { "dry-run", "dryRun", NULL, "say what would change, and write nothing", SYNC },
    [XT_OPTION_MODE] = { "mode", "mode", "MODE",
                         "incremental: replay each commit (default)\nfull: write the difference as one commit", SYNC },
    [XT_OPTION_MAX_REPLAY] = { "max-replay", "maxReplay", "N", "write a longer backlog as one commit (100)", SYNC },
    [XT_OPTION_RETENTION] = { "retention", "retention", "HOURS", "how long targets keep old versions (168)", SYNC },
    [XT_OPTION_MAX_VERSIONS] = { "max-versions", "maxVersions", "N", "most versions that Iceberg and Hudi keep (100)",
                                 SYNC },
    [XT_OPTION_STATS] = { "stats", "stats", "WHICH",
                          "complete: read missing statistics from the data\n"
                          "files (default); source: only missing row counts",
                          SYNC },
    [XT_OPTION_VIEW] = { "view", "view", "VIEW", "of a merge-on-read source: snapshot (default)\nor read-optimized" },
    [XT_OPTION_ICEBERG_VERSION] = { "iceberg-version", "icebergVersion", "N", "format version of an Iceberg target",
                                    SYNC },
    [XT_OPTION_ACCEPT] = { "accept", "accept", "RISKS", "go on despite the risks that a refusal named",
                           XT_OPTION_LIST },
    [XT_OPTION_READERS] = { "readers", "readers", "A,B", "refuse a table that these readers would fail on",
                            XT_OPTION_LIST | SYNC | INSPECT },
    [XT_OPTION_FORCE] = { "force", "force", NULL, "rebuild a target where a refusal offers that", SYNC },
    [XT_OPTION_STRICT] = { "strict", "strict", NULL, "fail if a target's plugin is missing", SYNC },
    [XT_OPTION_USEDELTAKERNEL] = { "usedeltakernel", "useDeltaKernel", NULL, "does nothing; XTable has it",
                                   XT_OPTION_NO_EFFECT | SYNC },

    [XT_OPTION_VERIFY] = { "verify", "verify", NULL, "then compare the targets with the source", SYNC },
    [XT_OPTION_DEEP] = { "deep", "deep", NULL, "verify against the data files' footers too", SYNC | VERIFY },
    [XT_OPTION_MAX_LAG] = { "max-lag", "maxLag", "N", "a target may be so many commits behind (0)", VERIFY },

    [XT_OPTION_FORMAT] = { "format", NULL, "FORMAT", "which of the formats there (default: the source)", INSPECT },
    [XT_OPTION_AT] = { "at", NULL, "WHEN", "a version, or a time such as 2024-05-01T10:00Z", INSPECT },
    [XT_OPTION_PARTITION] = { "partition", NULL, "FILTER", "only this partition, as in city=NYC/day=1", INSPECT },
    [XT_OPTION_WITH_STATS] = { "with-stats", NULL, NULL, "the statistics of each file too", INSPECT },

    [XT_OPTION_ALLOW] = { "allow", NULL, "PREFIX",
                          "a folder or URL at or below which it may read\nand write; repeat it for more",
                          XT_OPTION_REPEATED | SERVE },
    [XT_OPTION_BIND] = { "bind", NULL, "ADDRESS",
                         "IP address to listen on (127.0.0.1); any but\nloopback needs a token", SERVE },
    [XT_OPTION_PORT] = { "port", NULL, "N", "port to listen on (8080); 0 for any free one", SERVE },
    [XT_OPTION_TOKEN_FILE] = { "token-file", NULL, "FILE",
                               "holds the bearer token that clients must send\n(default: the variable XT_SERVE_TOKEN)",
                               SERVE },
    [XT_OPTION_TLS_CERT] = { "tls-cert", NULL, "FILE", "serve HTTPS with this PEM certificate chain", SERVE },
    [XT_OPTION_TLS_KEY] = { "tls-key", NULL, "FILE", "its private key", SERVE },
    [XT_OPTION_MAX_CONNECTIONS] = { "max-connections", NULL, "N", "open at a time; further ones wait (512)", SERVE },
    [XT_OPTION_MAX_QUEUE] = { "max-queue", NULL, "N", "conversions that wait or run (256)", SERVE },
    [XT_OPTION_MAX_RESULTS] = { "max-results", NULL, "N", "asynchronous conversions that are kept (1000)", SERVE },
    [XT_OPTION_MAX_TABLES] = { "max-tables", NULL, "N", "requested tables in the page and metrics (1000)", SERVE },
    [XT_OPTION_CLIENT_TIMEOUT] = { "client-timeout", NULL, "SECONDS", "to send headers or a body, or take a reply (30)",
                                   SERVE },
    [XT_OPTION_DRAIN_TIMEOUT] = { "drain-timeout", NULL, "SECONDS", "for the work in hand after SIGTERM (25)", SERVE },

    [XT_OPTION_DATASETCONFIG] = { "datasetconfig", NULL, "FILE", "take the tables of a YAML file", SYNC | VERIFY, 'd' },
    [XT_OPTION_CATALOG_SYNC_CONFIG] = { "catalogSyncConfig", NULL, "FILE",
                                        "take the tables and catalogs of XTable's file", SYNC | VERIFY,
                                        .alias = "catalogConfig" },
    [XT_OPTION_ICEBERG_CATALOG_CONFIG] = { "icebergCatalogConfig", NULL, "FILE",
                                           "XTable's file for the catalog of Iceberg tables", SYNC | VERIFY, 'i' },
    [XT_OPTION_CONVERTERS_CONFIG] = { "convertersConfig", NULL, "FILE", "does nothing; XTable has it", SYNC | VERIFY,
                                      'c' },
    [XT_OPTION_CONTINUOUS] = { "continuousMode", NULL, NULL, "keep syncing until SIGTERM or SIGINT", SYNC, 'm' },
    [XT_OPTION_INTERVAL] = { "continuousModeInterval", NULL, "SECONDS", "time from one round to the next (5)", SYNC,
                             't' },
    [XT_OPTION_THREADS] = { "threads", NULL, "N", "threads, and tables at a time (one per core)" },
    [XT_OPTION_JSON] = { "json", NULL, NULL, "print the results as JSON" },
    [XT_OPTION_QUIET] = { "quiet", NULL, NULL, "print only errors", SYNC | VERIFY, 'q' },
    [XT_OPTION_VERBOSE] = { "verbose", NULL, NULL, "say what was decided and done", .letter = 'v' },
    [XT_OPTION_VERSION] = { "version", NULL, NULL, "print the version" },
    [XT_OPTION_HELP] = { "help", NULL, NULL, "print this text", .letter = 'h' },
};

/* Each stands above the first option from its own on that the help lists. */
static const char *const headings[XT_OPTION_COUNT] = {
    [XT_OPTION_BASEPATH] = "The table",      [XT_OPTION_HADOOP_CONFIG] = "Stores and catalogs",
    [XT_OPTION_DRY_RUN] = "How to treat it", [XT_OPTION_VERIFY] = "Verifying",
    [XT_OPTION_FORMAT] = "What to show",     [XT_OPTION_ALLOW] = "The server",
    [XT_OPTION_DATASETCONFIG] = "The run",
};

static const struct {
    const char *name, *usage, *statuses;
} programs[] = {
    [XT_PROGRAM_SYNC] = { "xt-sync",
                          "Usage: xt-sync --basepath PATH --targets A,B [OPTION]...\n"
                          "       xt-sync --catalog URI --table DB.NAME --targets A,B [OPTION]...\n"
                          "       xt-sync --datasetconfig FILE [OPTION]...\n"
                          "Makes a table readable in other formats, by writing their metadata beside it.\n",
                          "0 done, 1 failed, 2 wrong usage, 3 refused (a retry will not help)." },
    [XT_PROGRAM_VERIFY] = { "xt-verify",
                            "Usage: xt-verify PATH [OPTION]...\n"
                            "       xt-verify --datasetconfig FILE [OPTION]...\n"
                            "Compares each format of a table with its source, and writes nothing. It accepts\n"
                            "the flags and files of xt-sync. --targets names the formats to expect.\n",
                            "0 all agree, 1 one differs or is unchecked, 2 wrong usage,\n4 all are right, but one is "
                            "behind." },
    [XT_PROGRAM_INSPECT] = { "xt-inspect",
                             "Usage: xt-inspect [COMMAND] PATH [OPTION]...\n"
                             "Shows what a table holds, and writes nothing. --json gives an object per line.\n"
                             "\nCommands:\n"
                             "  overview PATH               each format there, and how far behind (default)\n"
                             "  history PATH                commits, newest first, and pending ones\n"
                             "  schema PATH                 columns, with their ids and stored names\n"
                             "  partitions PATH             rows, files and bytes of each partition\n"
                             "  files PATH                  live data files\n"
                             "  diff PATH A [B]             what changed from version A to B, or the newest\n"
                             "  manifests PATH              the metadata files that list the data files\n"
                             "  dump FILE                   any metadata file or Parquet footer, as JSON\n"
                             "  check PATH                  what a sync would refuse or warn of; file sizes\n"
                             "  plugins                     what is installed, or why it does not load\n",
                             "0 done, 1 failed, 2 wrong usage, 3 refused, or a sync would be." },
    [XT_PROGRAM_SERVE] = { "xt-serve",
                           "Usage: xt-serve --allow PREFIX [OPTION]...\n"
                           "       xt-serve --datasetconfig FILE [OPTION]...\n"
                           "Syncs tables when asked through XTable's REST API, and keeps those of a file in\n"
                           "sync. It has a status page at /, and /metrics, /healthz and /openapi.yaml.\n",
                           "0 drained after SIGTERM or SIGINT, 1 failed, 2 wrong usage." },
};

const char *xt_program_name(XtProgram program)
{
    return programs[program].name;
}

gboolean xt_option_is_for(const XtOption *option, XtProgram program)
{
    XtOptionId id = (XtOptionId)(option - xt_options);

    if (program == XT_PROGRAM_SERVE && !(option->traits & SERVE))
        return xt_option_is_for(option, XT_PROGRAM_SYNC) &&
               !(option->traits & (XT_OPTION_NOT_WITH_FILE | XT_OPTION_IGNORED_BY_FILE)) && id != XT_OPTION_DRY_RUN &&
               id != XT_OPTION_CONTINUOUS;
    return !(option->traits & (SYNC | VERIFY | INSPECT | SERVE)) || option->traits & (SYNC << program);
}

const char *xt_option_parse_switch(const char *text)
{
    static const char *const words[] = { "true", "false", "yes", "no", "on", "off" };

    for (gsize i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(text, words[i]) == 0)
            return words[i % 2];
    }
    return NULL;
}

static void put_option_help(XtBuffer *out, const XtOption *option)
{
    g_auto(GStrv) lines = g_strsplit(option->help, "\n", -1);
    gsize start = out->len, column;

    xt_buffer_put_text(out, "  ");
    if (option->letter)
        xt_buffer_printf(out, "-%c, ", option->letter);
    xt_buffer_printf(out, "--%s", option->flag);
    if (option->argument)
        xt_buffer_printf(out, " %s", option->argument);
    column = out->len - start;
    if (column >= HELP_COLUMN) {
        xt_buffer_put_byte(out, '\n');
        column = 0;
    }
    for (char **line = lines; *line; line++, column = 0)
        xt_buffer_printf(out, "%*s%s\n", (int)(HELP_COLUMN - column), "", *line);
}

static void put_keys(XtBuffer *out)
{
    gsize line_start = out->len;

    for (const XtOption *option = xt_options; option->key; option++) {
        if (out->len - line_start + strlen(option->key) > 76) {
            xt_buffer_put_byte(out, '\n');
            line_start = out->len;
        }
        xt_buffer_printf(out, "%s%s", out->len == line_start ? "  " : " ", option->key);
    }
}

void xt_option_put_help(XtProgram program, XtBuffer *out)
{
    const char *heading = NULL;

    xt_buffer_put_text(out, programs[program].usage);
    for (XtOptionId id = 0; id < XT_OPTION_COUNT; id++) {
        heading = headings[id] ? headings[id] : heading;
        if (!xt_option_is_for(&xt_options[id], program))
            continue;
        if (heading)
            xt_buffer_printf(out, "\n%s:\n", g_steal_pointer(&heading));
        put_option_help(out, &xt_options[id]);
    }
    if (program == XT_PROGRAM_SYNC) {
        xt_buffer_put_text(out, "\nThe YAML file has a list, \"datasets\". These keys, in the order of their flags,\n"
                                "go in a dataset, or at the top level as a default for all:\n");
        put_keys(out);
        xt_buffer_put_byte(out, '\n');
    }
    xt_buffer_printf(out, "\nExit status: %s\n", programs[program].statuses);
}
