/* xt-option.h: the one table of options, from which come the flags, the YAML keys and --help. */
#pragma once
#include "xt-buffer.h"

typedef enum {
    XT_PROGRAM_SYNC,
    XT_PROGRAM_VERIFY,
    XT_PROGRAM_INSPECT,
    XT_PROGRAM_SERVE,
} XtProgram;

typedef enum {
    XT_OPTION_BASEPATH,
    XT_OPTION_TARGETS,
    XT_OPTION_SOURCEFORMAT,
    XT_OPTION_DATAPATH,
    XT_OPTION_TARGETPATH,
    XT_OPTION_TABLENAME,
    XT_OPTION_NAMESPACE,
    XT_OPTION_PARTITIONSPEC,

    XT_OPTION_HADOOP_CONFIG,
    XT_OPTION_STORAGE_OPTION,
    XT_OPTION_CATALOG,
    XT_OPTION_CATALOG_OPTION,
    XT_OPTION_TABLE,
    XT_OPTION_REGISTER_AS,

    XT_OPTION_DRY_RUN,
    XT_OPTION_MODE,
    XT_OPTION_MAX_REPLAY,
    XT_OPTION_RETENTION,
    XT_OPTION_MAX_VERSIONS,
    XT_OPTION_STATS,
    XT_OPTION_VIEW,
    XT_OPTION_ICEBERG_VERSION,
    XT_OPTION_ACCEPT,
    XT_OPTION_READERS,
    XT_OPTION_FORCE,
    XT_OPTION_STRICT,
    XT_OPTION_USEDELTAKERNEL,

    XT_OPTION_VERIFY,
    XT_OPTION_DEEP,
    XT_OPTION_MAX_LAG,

    XT_OPTION_FORMAT,
    XT_OPTION_AT,
    XT_OPTION_PARTITION,
    XT_OPTION_WITH_STATS,

    XT_OPTION_ALLOW,
    XT_OPTION_BIND,
    XT_OPTION_PORT,
    XT_OPTION_TOKEN_FILE,
    XT_OPTION_TLS_CERT,
    XT_OPTION_TLS_KEY,
    XT_OPTION_MAX_CONNECTIONS,
    XT_OPTION_MAX_QUEUE,
    XT_OPTION_MAX_RESULTS,
    XT_OPTION_MAX_TABLES,
    XT_OPTION_CLIENT_TIMEOUT,
    XT_OPTION_DRAIN_TIMEOUT,

    XT_OPTION_DATASETCONFIG,
    XT_OPTION_CATALOG_SYNC_CONFIG,
    XT_OPTION_ICEBERG_CATALOG_CONFIG,
    XT_OPTION_CONVERTERS_CONFIG,
    XT_OPTION_CONTINUOUS,
    XT_OPTION_INTERVAL,
    XT_OPTION_THREADS,
    XT_OPTION_JSON,
    XT_OPTION_QUIET,
    XT_OPTION_VERBOSE,
    XT_OPTION_VERSION,
    XT_OPTION_HELP,

    XT_OPTION_COUNT,
} XtOptionId;

typedef enum {
    XT_OPTION_LIST = 1 << 0,            /* items separated by commas, or a YAML list */
    XT_OPTION_NOT_WITH_FILE = 1 << 1,   /* as a flag beside --datasetconfig, an error */
    XT_OPTION_IGNORED_BY_FILE = 1 << 2, /* as a flag beside --datasetconfig, ignored, as XTable does */
    XT_OPTION_NO_EFFECT = 1 << 3,       /* accepted for XTable's sake */
    XT_OPTION_MAP = 1 << 4,             /* KEY=VALUE, repeated, or a YAML mapping. Its values may be secrets */
    /* Any other option is for all programs. They all accept those with a key, so that one file serves each. */
    XT_OPTION_FOR_SYNC = 1 << 5,
    XT_OPTION_FOR_VERIFY = 1 << 6,
    XT_OPTION_FOR_INSPECT = 1 << 7,
    XT_OPTION_FOR_SERVE = 1 << 8, /* it also has those of xt-sync that hold for any table */
    XT_OPTION_REPEATED = 1 << 9,  /* its value has a line for each time that it is given */
} XtOptionTraits;

typedef struct {
    const char *flag;     /* without dashes. For a per-table option, also its name in xt_request_set() */
    const char *key;      /* in a dataset file; NULL unless the option is per table */
    const char *argument; /* its name in the help; NULL for a switch */
    const char *help;
    XtOptionTraits traits;
    char letter;       /* the short flag, or 0 */
    const char *alias; /* another name of the flag, or NULL */
} XtOption;

extern const XtOption xt_options[XT_OPTION_COUNT];

/* Returns: "true" or "false" for any of YAML's spellings of them, otherwise NULL. */
const char *xt_option_parse_switch(const char *text);
/* Whether @program's help lists the option. */
gboolean xt_option_is_for(const XtOption *option, XtProgram program);
void xt_option_put_help(XtProgram program, XtBuffer *out);
const char *xt_program_name(XtProgram program);

static inline gboolean xt_program_writes(XtProgram program)
{
    return program == XT_PROGRAM_SYNC || program == XT_PROGRAM_SERVE;
}
