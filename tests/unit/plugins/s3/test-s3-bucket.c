/* Where a request would go, and with which headers. Nothing is sent. */
#include <stdlib.h>

#include "xt-properties.h"
#include "xt-s3.h"
#include "xt-test.h"

typedef struct {
    const char *name, *bucket;
    const char *settings; /* "KEY=VALUE KEY=VALUE" */
    const char *url;      /* of the key "k"; or the words of the refusal */
    gboolean is_trusted;
    const char *encryption;
} Case;

static Case cases[] = {
    { "AWS", "b", "", "https://b.s3.us-east-1.amazonaws.com/k", TRUE },
    { "a dot in the name", "a.b", "region=eu-west-1", "https://s3.eu-west-1.amazonaws.com/a.b/k", TRUE },
    { "China", "b", "AWS_DEFAULT_REGION=cn-north-1", "https://b.s3.cn-north-1.amazonaws.com.cn/k", TRUE },
    { "Hadoop's default", "b", "fs.s3a.endpoint=s3.amazonaws.com fs.s3a.endpoint.region=r-1",
      "https://b.s3.r-1.amazonaws.com/k", TRUE },
    { "an endpoint", "b", "endpoint_url=http://e.test:9000/base/", "http://e.test:9000/base/b/k" },
    { "Hadoop's endpoint", "b", "fs.s3a.endpoint=e.test", "https://b.e.test/k" },
    { "by path", "b", "fs.s3a.endpoint=e.test fs.s3a.bucket.b.path.style.access=true", "https://e.test/b/k" },
    { "an address", "b", "fs.s3a.endpoint=http://127.0.0.1:9", "http://127.0.0.1:9/b/k" },
    { "the bucket in the endpoint", "b", "aws_endpoint=b.e.test virtual_hosted_style_request=true",
      "https://b.e.test/k" },
    { "an option over Hadoop", "b", "fs.s3a.endpoint=h.test endpoint=o.test", "https://o.test/b/k" },
    { "a catalog over both", "b", "fs.s3a.endpoint=h.test endpoint=o.test s3.endpoint=c.test", "https://c.test/b/k" },
    { "Iceberg's word for KMS", "b", "endpoint=e.test s3.sse.type=kms", "https://e.test/b/k", FALSE, "aws:kms" },
    { "Hadoop's old key", "b", "endpoint=e.test fs.s3a.server-side-encryption-algorithm=AES256", "https://e.test/b/k",
      FALSE, "AES256" },
    { "client-side encryption", "b", "fs.s3a.encryption.algorithm=CSE-KMS", "the encryption of S3 must be" },
    { "a short key", "b", "s3.sse.type=custom s3.sse.key=AAAA", "a key of 32 bytes" },
    { "no TLS", "b", "endpoint=http://e.test allow_http=false", "allow_http is false" },
    { "half of the keys", "b", "fs.s3a.access.key=a", "give both" },
    { "no bucket", "", "", "no valid bucket" },
    { "a host in the bucket", "e.test#", "", "no valid bucket" },
};

static void test_address(void **state)
{
    const Case *c = *state;
    g_autofree char *origin = g_strconcat("s3a://", c->bucket, NULL), *url = NULL;
    g_auto(GStrv) words = g_strsplit_set(c->settings, " =", -1);
    g_autoptr(GHashTable) properties = xt_properties_new();
    g_auto(XtHttpRequest) request = xt_s3_request("GET", "k");
    g_autoptr(GError) error = NULL;
    XtRemoteSetup setup = { 0 };
    XtS3Bucket *bucket;

    for (char **word = words; *word; word += 2)
        xt_properties_set(properties, word[0], word[1]);
    if (!(bucket = xt_s3_open(origin, properties, &setup, &error))) {
        assert_error(error, XT_ERROR_USAGE, c->url);
        return;
    }
    setup.service.sign(&request, NULL, bucket);
    url = g_strconcat(xt_buffer_text(&request.origin), xt_buffer_text(&request.path), NULL);
    assert_string_equal(url, c->url);
    assert_int_equal(setup.honours_condition, c->is_trusted);
    assert_true(g_strcmp0(g_hash_table_lookup(bucket->with_creation, "x-amz-server-side-encryption"), c->encryption) ==
                0);
    xt_s3_close(bucket);
}

int main(void)
{
    clearenv();
    g_setenv("HOME", "/nonexistent", TRUE);
    return xt_test_run_cases(cases, test_address);
}
