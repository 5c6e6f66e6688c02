#include "xt-aws-private.h"
#include "xt-test.h"

typedef struct {
    const char *name, *service, *method, *url, *body, *note;
    const char *signature; /* as botocore computes it */
} Signed;

static Signed requests[] = {
    { "a key with escapes", "s3", "GET", "https://b.example.test/a%20b/day%3D1", "", NULL,
      "15fbf1ab7ff26e7858d68c40df92445dcd6b753b8a436d8a322b6b9577bc2dbb" },
    { "names that start alike", "s3", "GET", "https://b.example.test:9000/?a-b=1&a=2&uploads=&a=1", "", NULL,
      "e4e941ea6f8450ba1daec792faf91c961d5d354b5bbd511e159efd2b28b4941b" },
    { "a body and spaces in a header", "glue", "POST", "https://glue.example.test/", "{}", " a   b ",
      "f475eb778ce1552b889e8e07a9a546db5ca596bbced26718a6fdd625d7990d7c" },
    { "a path that is escaped twice", "execute-api", "GET", "https://api.example.test/v1/a%1Fb?x=%2F", "", NULL,
      "0a5ac5eb9b23065d2ff63e82a8e6871f1e8f282f0699e9a8674b8f4b81398b2b" },
};

static void test_signature(void **state)
{
    const Signed *c = *state;
    g_autoptr(XtCredential) credential = xt_credential_new("a test", "id", "secret", "token");
    g_auto(XtHttpRequest) request = xt_http_request(c->method, c->url);

    request.body = xt_view_of(c->body);
    xt_http_set_header(&request, "X-Note", c->note);
    xt_aws_sign_at(&request, credential, c->service, "eu-west-1", 1700000000);
    assert_string_equal(strrchr(xt_http_header(&request, "authorization"), '=') + 1, c->signature);
}

typedef struct {
    const char *name, *text;
    gboolean is_config;
    const char *profile, *key, *want;
} Profile;

static Profile profiles[] = {
    { "the default", "[default]\r\nRegion = a \r\n", TRUE, "default", "region", "a" },
    { "a named one", "[ profile  p ] # note\nk=a=b\n", TRUE, "p", "k", "a=b" },
    { "a name needs its word", "[p]\nk=v\n", TRUE, "p", "k", NULL },
    { "but not among credentials", "[p]\nk=v\n", FALSE, "p", "k", "v" },
    { "a comment", "[p]\n; k=v\n#k=v\n", FALSE, "p", "k", NULL },
    { "a nested key", "[default]\ns3 =\n  style = path\nk = v\n", TRUE, "default", "s3.style", "path" },
    { "a key after it", "[default]\ns3 =\n  style = path\nk = v\n", TRUE, "default", "k", "v" },
    { "before any section", "k=v\n[\n=\n[default]\n", TRUE, "default", "k", NULL },
};

static void test_profile(void **state)
{
    const Profile *c = *state;
    g_autoptr(GHashTable) parsed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

    xt_aws_profiles_parse(parsed, c->text, c->is_config);
    assert_true(g_strcmp0(xt_aws_profiles_get(parsed, "profile", c->profile, c->key), c->want) == 0);
}

int main(void)
{
    return xt_test_run_cases(requests, test_signature) + xt_test_run_cases(profiles, test_profile);
}
