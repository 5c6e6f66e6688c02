#include "xt-policy.h"

#include <arpa/inet.h>

#include "xt-number.h"

#define MIN_TOKEN_BYTES 16
#define MAX_TOKEN_BYTES 4096
#define TOKEN_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-._~+/="
#define MILLION 1000000
#define DAY_SECONDS (24 * 3600)

gboolean xt_address_parse(const char *text, XtAddress *address)
{
    gboolean has_brackets = text[0] == '[' && g_str_has_suffix(text, "]");
    g_autofree char *bare = has_brackets ? g_strndup(text + 1, strlen(text) - 2) : g_strdup(text);

    *address = (XtAddress){ .v6.sin6_family = AF_INET6 };
    if (inet_pton(AF_INET6, bare, &address->v6.sin6_addr) == 1)
        return TRUE;
    address->v4 = (struct sockaddr_in){ .sin_family = AF_INET };
    return inet_pton(AF_INET, g_ascii_strcasecmp(text, "localhost") ? text : "127.0.0.1", &address->v4.sin_addr) == 1;
}

gboolean xt_address_is_loopback(const XtAddress *address)
{
    if (address->any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
    return g_ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

typedef struct {
    XtOptionId id;
    guint fallback, least, most;
    guint *value;
} Number;

static gboolean read_number(const XtSettings *flags, const Number *number, GError **error)
{
    const char *text = flags->values[number->id];
    guint64 value = number->fallback;

    if (text && !xt_number_parse_unsigned(xt_view_of(text), 10, number->least, number->most, &value))
        return xt_fail(error, XT_ERROR_USAGE, "--%s: '%s' is not a whole number from %u to %u",
                       xt_options[number->id].flag, text, number->least, number->most);
    *number->value = (guint)value;
    return TRUE;
}

static gboolean read_numbers(XtPolicy *policy, guint *port, GError **error)
{
    const Number numbers[] = {
        { XT_OPTION_PORT, 8080, 0, G_MAXUINT16, port },
        { XT_OPTION_MAX_CONNECTIONS, 512, 1, MILLION, &policy->max_connections },
        { XT_OPTION_MAX_QUEUE, 256, 1, MILLION, &policy->max_queue },
        { XT_OPTION_MAX_RESULTS, 1000, 1, MILLION, &policy->max_results },
        { XT_OPTION_MAX_TABLES, 1000, 0, MILLION, &policy->max_tables },
        { XT_OPTION_CLIENT_TIMEOUT, 30, 1, DAY_SECONDS, &policy->client_seconds },
        { XT_OPTION_DRAIN_TIMEOUT, 25, 0, DAY_SECONDS, &policy->drain_seconds },
    };

    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (!read_number(policy->flags, &numbers[i], error))
            return FALSE;
    return TRUE;
}

/* The message leaves out the file's name, in case that is the secret itself. */
static gboolean read_file(const XtSettings *flags, XtOptionId id, char **content, GError **error)
{
    g_autoptr(GError) failure = NULL;

    if (!flags->values[id] || g_file_get_contents(flags->values[id], content, NULL, &failure))
        return TRUE;
    return xt_fail(error, XT_ERROR_USAGE, "--%s: the file %s", xt_options[id].flag,
                   g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NOENT) ? "does not exist" : "cannot be read");
}

static gboolean read_token(XtPolicy *policy, GError **error)
{
    gboolean has_file = policy->flags->values[XT_OPTION_TOKEN_FILE] != NULL;
    gsize len;

    if (!has_file)
        policy->token = g_strdup(g_getenv(XT_TOKEN_VARIABLE));
    g_unsetenv(XT_TOKEN_VARIABLE); /* stores may start programs that give credentials */
    if (!read_file(policy->flags, XT_OPTION_TOKEN_FILE, &policy->token, error))
        return FALSE;
    if (!policy->token)
        return TRUE;
    len = strlen(g_strstrip(policy->token));
    if (len >= MIN_TOKEN_BYTES && len <= MAX_TOKEN_BYTES && strspn(policy->token, TOKEN_CHARACTERS) == len)
        return TRUE;
    return xt_fail(error, XT_ERROR_USAGE,
                   "%s: a token has %d to %d letters, digits and -._~+/=; make one with: openssl rand -hex 32",
                   has_file ? "--token-file" : XT_TOKEN_VARIABLE, MIN_TOKEN_BYTES, MAX_TOKEN_BYTES);
}

static gboolean read_address(XtPolicy *policy, guint port, GError **error)
{
    const char *text = policy->flags->values[XT_OPTION_BIND];
    XtAddress *address = &policy->address;

    if (!xt_address_parse(text ? text : "localhost", address))
        return xt_fail(error, XT_ERROR_USAGE, "--bind: '%s' is not an IP address", text);
    if (!policy->token && !xt_address_is_loopback(address))
        return xt_fail(error, XT_ERROR_USAGE, "--bind %s needs a token: pass --token-file, or set " XT_TOKEN_VARIABLE,
                       text);
    *(address->any.sa_family == AF_INET6 ? &address->v6.sin6_port : &address->v4.sin_port) = htons((guint16)port);
    return TRUE;
}

gboolean xt_policy_read(XtPolicy *policy, const XtSettings *flags, GError **error)
{
    guint port = 0;

    policy->flags = flags;
    if (!flags->values[XT_OPTION_TLS_CERT] != !flags->values[XT_OPTION_TLS_KEY])
        return xt_fail(error, XT_ERROR_USAGE, "--tls-cert and --tls-key go together");
    return read_numbers(policy, &port, error) && read_token(policy, error) && read_address(policy, port, error) &&
           read_file(flags, XT_OPTION_TLS_CERT, &policy->tls_cert, error) &&
           read_file(flags, XT_OPTION_TLS_KEY, &policy->tls_key, error);
}

static gboolean allow_prefixes(const XtRoster *roster, const char *lines, GError **error)
{
    g_auto(GStrv) prefixes = g_strsplit(lines, "\n", -1);

    if (!*prefixes)
        return xt_fail(error, XT_ERROR_USAGE, "--allow: the prefix is empty");
    for (char **prefix = prefixes; *prefix; prefix++) {
        if (!xt_context_allow(roster->context, *prefix, error)) {
            g_prefix_error(error, "--allow: ");
            return FALSE;
        }
        if (!strstr(*prefix, ":/") && !g_file_test(*prefix, G_FILE_TEST_IS_DIR))
            xt_console_say(roster->console, XT_LEVEL_WARNING, NULL, "--allow: there is no folder %s", *prefix);
    }
    return TRUE;
}

static gboolean allow_own_tables(const XtRoster *roster, GError **error)
{
    for (guint i = 0; i < roster->declared->len; i++) {
        const XtDataset *dataset = roster->declared->pdata[i];

        if (!dataset->paths)
            return xt_fail(error, XT_ERROR_USAGE, "only its catalog knows where %s is; name the place with --allow",
                           dataset->label);
        for (char **path = dataset->paths; *path; path++)
            if (!xt_context_allow(roster->context, *path, error))
                return FALSE;
    }
    return TRUE;
}

gboolean xt_policy_confine(const XtRoster *roster, GError **error)
{
    const char *prefixes = roster->flags->values[XT_OPTION_ALLOW];

    if (prefixes)
        return allow_prefixes(roster, prefixes, error);
    xt_console_say(roster->console, roster->declared->len ? XT_LEVEL_NOTE : XT_LEVEL_WARNING, NULL,
                   "without --allow, every request for a conversion is forbidden");
    /* A context without prefixes reaches everything. Nothing can be below this one. */
    return xt_context_allow(roster->context, "/dev/null", error) && allow_own_tables(roster, error);
}

void xt_policy_clear(XtPolicy *policy)
{
    g_clear_pointer(&policy->token, g_free);
    g_clear_pointer(&policy->tls_cert, g_free);
    g_clear_pointer(&policy->tls_key, g_free);
}
