/* xt-policy.h: what the operator has decided: where the server listens, whom it serves, and its limits. */
#pragma once
#include <netinet/in.h>

#include "xt-roster.h"

#define XT_TOKEN_VARIABLE "XT_SERVE_TOKEN"

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} XtAddress;

/* Start from `g_auto(XtPolicy) policy = { 0 };`. */
typedef struct {
    const XtSettings *flags;
    XtAddress address;
    char *token;              /* or NULL */
    char *tls_cert, *tls_key; /* PEM, or NULL */
    guint max_connections, max_queue, max_results, max_tables;
    guint client_seconds, drain_seconds;
} XtPolicy;

/* Borrows @flags. It takes the token out of the environment, so call it while there is only one thread. */
gboolean xt_policy_read(XtPolicy *policy, const XtSettings *flags, GError **error) XT_CHECKED;
/* Confines the context of @roster, which has been read: to the prefixes of --allow, or else to its own tables. */
gboolean xt_policy_confine(const XtRoster *roster, GError **error) XT_CHECKED;
void xt_policy_clear(XtPolicy *policy);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtPolicy, xt_policy_clear)

/* @text: an IP address, with or without brackets, or "localhost". No name is looked up. */
gboolean xt_address_parse(const char *text, XtAddress *address) XT_CHECKED;
gboolean xt_address_is_loopback(const XtAddress *address);
