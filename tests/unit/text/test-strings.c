#include "xt-encoding.h"
#include "xt-escape.h"
#include "xt-test.h"
#include "xt-truncate.h"
#include "xt-utf8.h"

#define BYTES(literal)                                                                                                 \
    {                                                                                                                  \
        .text = (literal), .len = sizeof(literal) - 1                                                                  \
    }

/* One of @put and @try_put is set. */
typedef struct {
    const char *name;
    XtView input, want; /* no text: refused */
    void (*put)(XtBuffer *out, XtView input);
    gboolean (*try_put)(XtBuffer *out, XtView input);
} Case;

static void query_value(XtBuffer *out, XtView text)
{
    xt_escape_uri_component(out, text, "");
}

static void utf8_lower(XtBuffer *out, XtView text)
{
    xt_buffer_put_view(out, xt_truncate_utf8_lower(text, 2));
}

static gboolean utf8_upper(XtBuffer *out, XtView text)
{
    return xt_truncate_utf8_upper(out, text, 2);
}

static void bytes_lower(XtBuffer *out, XtView bytes)
{
    xt_buffer_put_view(out, xt_truncate_bytes_lower(bytes, 2));
}

static gboolean bytes_upper(XtBuffer *out, XtView bytes)
{
    return xt_truncate_bytes_upper(out, bytes, 2);
}

static void uuid_put(XtBuffer *out, XtView bytes)
{
    xt_uuid_put(out, bytes.data);
}

static gboolean uuid_parse(XtBuffer *out, XtView text)
{
    guint8 uuid[XT_UUID_BYTES];

    if (!xt_uuid_parse(text, uuid))
        return FALSE;
    xt_buffer_put(out, uuid, sizeof uuid);
    return TRUE;
}

#define UUID_BYTES BYTES("\xf7\x9c\x3e\x09\x67\x7c\x4b\xbd\xa4\x79\x3f\x34\x9c\xb7\x85\xe7")
#define Z85_SPEC_BYTES BYTES("\x86\x4f\xd2\x6f\xb5\x59\xf7\x5b")

static const Case cases[] = {
    { "decode once, and keep plus", BYTES("a+b%20%2541%c3%A9%00"), BYTES("a+b %41é\0"), NULL, xt_escape_decode },
    { "decode nothing", BYTES(""), BYTES(""), NULL, xt_escape_decode },
    { "decode an escape cut short", BYTES("ab%4"), .try_put = xt_escape_decode },
    { "decode a bad digit", BYTES("%41%4g"), .try_put = xt_escape_decode },
    { "decode leniently", BYTES("100%%41%zz%"), BYTES("100%A%zz%"), xt_escape_decode_lenient },
    { "URI path", BYTES("p=a b/t=1%3A2/c+d:é#?[\0"), BYTES("p=a%20b/t=1%253A2/c+d%3A%C3%A9%23%3F%5B%00"),
      xt_escape_uri_path },
    { "query value", BYTES("a/b=c&d+~-_."), BYTES("a%2Fb%3Dc%26d%2B~-_."), query_value },
    { "Hive escapes", BYTES("\"#%'*/:=?\\{[]^\n\x7f"), BYTES("%22%23%25%27%2A%2F%3A%3D%3F%5C%7B%5B%5D%5E%0A%7F"),
      xt_escape_hive },
    { "Hive keeps", BYTES("a b+}é<>|"), BYTES("a b+}é<>|"), xt_escape_hive },
    { "terminal controls", BYTES("\n\r\t\x1b[2J\x7f\0"), BYTES("\\n\\r\\t\\x1b[2J\\x7f\\x00"), xt_escape_terminal },
    { "terminal and Unicode", BYTES("é\xc2\x9b\xe2\x80\xa8\xff\xe2\x82"), BYTES("é\\u009b\\u2028\\xff\\xe2\\x82"),
      xt_escape_terminal },
    { "lower bound counts code points", BYTES("é😀z"), BYTES("é😀"), utf8_lower },
    { "lower bound that fits", BYTES("é😀"), BYTES("é😀"), utf8_lower },
    { "upper bound that fits", BYTES("é😀"), BYTES("é😀"), NULL, utf8_upper },
    { "upper bound is raised", BYTES("abc"), BYTES("ac"), NULL, utf8_upper },
    { "upper bound grows a byte", BYTES("a\x7fz"), BYTES("a\xc2\x80"), NULL, utf8_upper },
    { "upper bound skips surrogates", BYTES("a\uD7FFz"), BYTES("a\uE000"), NULL, utf8_upper },
    { "upper bound carries", BYTES("é\U0010FFFFz"), BYTES("ê"), NULL, utf8_upper },
    { "no upper bound", BYTES("\U0010FFFF\U0010FFFFz"), .try_put = utf8_upper },
    { "no upper bound of bad text", BYTES("a\xffz"), .try_put = utf8_upper },
    { "lower bound of bytes", BYTES("\0\1\2"), BYTES("\0\1"), bytes_lower },
    { "upper bound of bytes that fit", BYTES("\xff\xff"), BYTES("\xff\xff"), NULL, bytes_upper },
    { "upper bound of bytes carries", BYTES("\1\xff\0"), BYTES("\2"), NULL, bytes_upper },
    { "no upper bound of bytes", BYTES("\xff\xff\0"), .try_put = bytes_upper },
    { "hex out", BYTES("\0\xab"), BYTES("00ab"), xt_hex_put },
    { "hex in", BYTES("00aB"), BYTES("\0\xab"), NULL, xt_hex_parse },
    { "hex of odd length", BYTES("abc"), .try_put = xt_hex_parse },
    { "hex with a bad digit", BYTES("00x0"), .try_put = xt_hex_parse },
    { "Z85 out", Z85_SPEC_BYTES, BYTES("HelloWorld"), xt_z85_put },
    { "Z85 pads", BYTES("\0\0\1"), BYTES("00031"), xt_z85_put },
    { "Z85 in", BYTES("HelloWorld"), Z85_SPEC_BYTES, NULL, xt_z85_parse },
    { "Z85 largest group", BYTES("%nSc0"), BYTES("\xff\xff\xff\xff"), NULL, xt_z85_parse },
    { "Z85 group overflows", BYTES("Hello%nSc1"), .try_put = xt_z85_parse },
    { "Z85 cut short", BYTES("HelloWorl"), .try_put = xt_z85_parse },
    { "Z85 with NUL", BYTES("Hell\0"), .try_put = xt_z85_parse },
    { "UUID out", UUID_BYTES, BYTES("f79c3e09-677c-4bbd-a479-3f349cb785e7"), uuid_put },
    { "UUID in", BYTES("F79C3E09-677c-4bbd-a479-3f349cb785e7"), UUID_BYTES, NULL, uuid_parse },
    { "UUID with a misplaced dash", BYTES("f79c3e096-77c-4bbd-a479-3f349cb785e7"), .try_put = uuid_parse },
    { "UUID cut short", BYTES("f79c3e09-677c"), .try_put = uuid_parse },
};

static void test_conversion(void **state)
{
    const Case *c = *state;
    g_autofree guint8 *input = g_memdup2(c->input.data, c->input.len); /* exact size, so ASan sees an overread */
    g_auto(XtBuffer) out = { 0 };

    xt_buffer_put_byte(&out, '>');
    if (c->put)
        c->put(&out, xt_view(input, c->input.len));
    else
        assert_int_equal(c->try_put(&out, xt_view(input, c->input.len)), c->want.text != NULL);
    assert_true(out.len >= 1 && out.text[0] == '>');
    xt_test_assert_view(xt_view(out.data + 1, out.len - 1), c->want, __FILE__, __LINE__);
}

/* Every lead byte before the bytes on which the rules turn, at each length. */
static void test_utf8_against_glib(void **state)
{
    static const guint8 edges[] = { 0x01, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xff };
    guint8 text[] = "12345678....";

    for (guint i = 1000; i < 256 * 1000; i++) {
        guint8 tail[] = { (guint8)(i / 1000), edges[i / 100 % 10], edges[i / 10 % 10], edges[i % 10] };

        memcpy(text + 8, tail, sizeof tail);
        for (gsize len = 1; len <= sizeof tail; len++) {
            XtView view = xt_view(text + i % 9, 8 - i % 9 + len);

            assert_int_equal(xt_utf8_is_valid(view), g_utf8_validate_len(view.text, view.len, NULL));
        }
    }
    assert_true(xt_utf8_is_valid(xt_view("a\0b", 3)));
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_utf8_against_glib) };

    return xt_test_run_cases(cases, test_conversion) + cmocka_run_group_tests(tests, NULL, NULL);
}
