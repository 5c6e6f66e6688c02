#include "xt-json-reader.h"

#include "xt-decimal.h"
#include "xt-encoding.h"
#include "xt-json-scan.h"
#include "xt-json-unquote.h"
#include "xt-number.h"
#include "xt-numeral.h"
#include "xt-truncate.h"
#include "xt-utf8.h"

#define QUOTED_CHARACTERS 60 /* of a key or number, in a message */
#define UNIT_ESCAPE_BYTES 6  /* \uXXXX */
#define FIRST_LOW_SURROGATE 0xdc00
#define NOTHING xt_view("", 0)

void xt_json_reader_start(XtJsonReader *reader, XtView text, XtJsonFlags flags)
{
    g_clear_error(&reader->error);
    reader->start = reader->at = xt_cursor(text).data;
    reader->end = reader->start + text.len;
    reader->flags = flags;
    reader->value_due = TRUE;
    reader->lone_surrogate = FALSE;
    reader->depth = 0;
    reader->closers[0] = 0;
    reader->key = NOTHING;
    reader->unescaped.len = 0;
}

void xt_json_reader_clear(XtJsonReader *reader)
{
    g_clear_error(&reader->error);
    xt_buffer_clear(&reader->unescaped);
}

void xt_json_reader_fail(XtJsonReader *reader, XtError code, const char *format, ...)
{
    va_list args;

    if (!reader->error) {
        va_start(args, format);
        reader->error = g_error_new_valist(XT_ERROR, (gint)code, format, args);
        va_end(args);
    }
    /* With nothing left to read, every later call stops by itself, and the hot paths need not look for an error. */
    reader->at = reader->end;
    reader->value_due = FALSE;
    reader->depth = 0;
}

static gboolean G_GNUC_NO_INLINE fail_at(XtJsonReader *reader, const guint8 *at, const char *problem)
{
    xt_json_reader_fail(reader, XT_ERROR_CORRUPT, "JSON %s at byte %zu: %s",
                        at == reader->end ? "is cut short" : "is invalid", (gsize)(at - reader->start), problem);
    return FALSE;
}

/* Valid JSON, but not what the caller needs. */
static void G_GNUC_NO_INLINE fail_mismatch(XtJsonReader *reader, const guint8 *at, const char *wanted, XtView found)
{
    XtView key = xt_truncate_utf8_lower(reader->key, QUOTED_CHARACTERS);

    found = xt_truncate_utf8_lower(found, QUOTED_CHARACTERS);
    xt_json_reader_fail(reader, XT_ERROR_CORRUPT, "JSON at byte %zu%s%.*s%s: expected %s, found %.*s",
                        (gsize)(at - reader->start), key.len ? ", after \"" : "", XT_VIEW_ARGS(key),
                        key.len ? "\"" : "", wanted, XT_VIEW_ARGS(found));
}

const char *xt_json_kind_name(XtJsonKind kind)
{
    static const char *const names[] = {
        [XT_JSON_NONE] = "nothing",     [XT_JSON_NULL] = "null",       [XT_JSON_BOOL] = "a boolean",
        [XT_JSON_NUMBER] = "a number",  [XT_JSON_STRING] = "a string", [XT_JSON_ARRAY] = "an array",
        [XT_JSON_OBJECT] = "an object",
    };

    return names[kind];
}

static inline XtView view_between(const guint8 *from, const guint8 *to)
{
    return xt_view(from, (gsize)(to - from));
}

/* Moves past white space. Returns: the byte after it, or 0 at the end. */
static inline guint8 look(XtJsonReader *reader)
{
    for (; reader->at < reader->end; reader->at++) {
        guint8 byte = *reader->at;

        if (G_LIKELY(byte > ' ') || (byte != ' ' && byte != '\n' && byte != '\r' && byte != '\t'))
            return byte;
    }
    return 0;
}

static inline gboolean take_word(XtJsonReader *reader, const char *word)
{
    if (!xt_view_has_prefix(view_between(reader->at, reader->end), word))
        return FALSE;
    reader->at += strlen(word);
    return TRUE;
}

static inline XtJsonKind peek(XtJsonReader *reader)
{
    guint8 byte = look(reader);

    if (G_UNLIKELY(!reader->value_due))
        return XT_JSON_NONE;
    if (byte == '"')
        return XT_JSON_STRING;
    if (xt_is_digit(byte) || byte == '-')
        return XT_JSON_NUMBER;
    if (byte == '{')
        return XT_JSON_OBJECT;
    if (byte == '[')
        return XT_JSON_ARRAY;
    if (byte == 't' || byte == 'f')
        return XT_JSON_BOOL;
    if (byte == 'n')
        return XT_JSON_NULL;
    if ((byte == 'N' || byte == 'I') && (reader->flags & XT_JSON_ALLOW_NON_FINITE))
        return XT_JSON_NUMBER;
    fail_at(reader, reader->at, "expected a value");
    return XT_JSON_NONE;
}

XtJsonKind xt_json_peek(XtJsonReader *reader)
{
    return peek(reader);
}

/* Returns: whether the next value is of this kind, in which case the caller must read it. */
static inline gboolean claim(XtJsonReader *reader, XtJsonKind wanted)
{
    XtJsonKind found = peek(reader);

    if (G_UNLIKELY(found != wanted)) {
        fail_mismatch(reader, reader->at, xt_json_kind_name(wanted), xt_view_of(xt_json_kind_name(found)));
        return FALSE;
    }
    reader->value_due = FALSE;
    return TRUE;
}

/* Returns: the UTF-16 unit of the \uXXXX that starts @text, or -1. */
static int parse_unit(XtView text)
{
    int high, low;

    if (text.len < UNIT_ESCAPE_BYTES || !xt_view_has_prefix(text, "\\u"))
        return -1;
    high = xt_hex_byte(text.text + 2);
    low = xt_hex_byte(text.text + 4);
    return high < 0 || low < 0 ? -1 : high << 8 | low;
}

/* Reads one \uXXXX, or two that are a surrogate pair. Returns: their length, or 0. */
static gsize parse_units(XtView text, gunichar *character)
{
    int first = parse_unit(text), second;

    if (first < 0)
        return 0;
    *character = (gunichar)first;
    if (first < XT_FIRST_SURROGATE || first >= FIRST_LOW_SURROGATE)
        return UNIT_ESCAPE_BYTES;
    xt_take(&text, UNIT_ESCAPE_BYTES);
    second = parse_unit(text);
    if (second < FIRST_LOW_SURROGATE || second > XT_LAST_SURROGATE)
        return UNIT_ESCAPE_BYTES;
    *character = (gunichar)(0x10000 + ((first - XT_FIRST_SURROGATE) << 10) + (second - FIRST_LOW_SURROGATE));
    return 2 * UNIT_ESCAPE_BYTES;
}

/* Reads a character of a string that is neither plain nor a two-byte escape. Returns: its length, or 0 on failure. */
static gsize read_rare_character(XtJsonReader *reader, const guint8 *at, gunichar *character)
{
    XtView rest = view_between(at, reader->end);
    const char *problem = rest.len ? "a string holds a control character" : "a string does not end";
    gsize len = 0;

    if (rest.len && *at == '\\') {
        len = parse_units(rest, character);
        problem = "a string holds a bad escape";
    } else if (rest.len && *at >= 0x80) {
        len = xt_utf8_decode(rest, character);
        problem = "a string is not UTF-8";
    }
    if (len == 0)
        fail_at(reader, at, problem);
    return len;
}

/* Returns: the byte that a two-byte escape at @at stands for, or 0. */
static inline guint8 short_escape(const guint8 *at, const guint8 *end)
{
    static const guint8 meanings[256] = {
        ['"'] = '"', ['\\'] = '\\', ['/'] = '/', ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t',
    };

    return end - at >= 2 && at[0] == '\\' ? meanings[at[1]] : 0;
}

/* Checks a string from @at through its closing quote, and decodes it to @out unless that is NULL.
 * Returns: the decoded length. */
static inline __attribute__((always_inline)) gsize walk_string(XtJsonReader *reader, const guint8 *at, guint8 *out)
{
    const guint8 *end = reader->end;
    gsize written = 0;

    for (;;) {
        gsize len = xt_json_scan(at, (gsize)(end - at), out ? out + written : NULL);
        guint8 meaning = short_escape(at + len, end);
        gunichar character;

        at += len;
        written += len;
        if (meaning) {
            if (out)
                out[written++] = meaning;
            at += 2;
            if (meaning == '"') {
                at += xt_json_unquote(at, (gsize)(end - at), out ? out + written : NULL, &len);
                written += len;
            }
            continue;
        }
        if (at < end && *at == '"') {
            reader->at = at + 1;
            return written;
        }
        len = read_rare_character(reader, at, &character);
        if (len == 0)
            return 0;
        at += len;
        if (out && xt_is_surrogate(character)) {
            reader->lone_surrogate = TRUE;
            character = XT_REPLACEMENT_CHARACTER;
        }
        if (out)
            written += (gsize)g_unichar_to_utf8(character, (char *)out + written);
    }
}

static void skip_string(XtJsonReader *reader)
{
    walk_string(reader, reader->at + 1, NULL);
}

/* Decoding never makes text longer. The first string therefore reserves room for the rest of the document, the
 * buffer never moves after that, and earlier strings stay valid. */
static XtView decode_string(XtJsonReader *reader, const guint8 *first)
{
    guint8 *out = xt_buffer_reserve(&reader->unescaped, (gsize)(reader->end - first));
    gsize len = walk_string(reader, first, out);

    reader->unescaped.len += len;
    return xt_view(out, len);
}

static inline XtView take_string(XtJsonReader *reader)
{
    const guint8 *first = reader->at + 1, *at = first, *end = reader->end;

    reader->lone_surrogate = FALSE;
    for (;;) {
        gunichar character;
        gsize len;

        at += xt_json_scan(at, (gsize)(end - at), NULL);
        if (G_LIKELY(at < end && *at == '"')) {
            reader->at = at + 1;
            return view_between(first, at);
        }
        len = xt_utf8_decode(view_between(at, end), &character);
        if (len < 2) /* an escape, or something for the decoder to report */
            return decode_string(reader, first);
        at += len;
    }
}

XtView xt_json_read_string(XtJsonReader *reader)
{
    return claim(reader, XT_JSON_STRING) ? take_string(reader) : NOTHING;
}

static inline gboolean take_finite_number(XtView *rest)
{
    xt_take_char(rest, '-');
    if (!xt_take_char(rest, '0') && xt_take_digits(rest).len == 0)
        return FALSE;
    if (xt_take_char(rest, '.') && xt_take_digits(rest).len == 0)
        return FALSE;
    if (xt_take_char(rest, 'e') || xt_take_char(rest, 'E')) {
        xt_take_sign(rest);
        return xt_take_digits(rest).len > 0;
    }
    return rest->len == 0 || !xt_is_digit(rest->data[0]);
}

XtView xt_json_read_number(XtJsonReader *reader)
{
    const guint8 *first;
    XtView rest;

    if (!claim(reader, XT_JSON_NUMBER))
        return NOTHING;
    first = reader->at;
    rest = view_between(first, reader->end);
    if (take_finite_number(&rest)) {
        reader->at = rest.data;
    } else if (!(reader->flags & XT_JSON_ALLOW_NON_FINITE) ||
               !(take_word(reader, "NaN") || take_word(reader, "Infinity") || take_word(reader, "-Infinity"))) {
        fail_at(reader, rest.data, "a number is malformed");
        return NOTHING;
    }
    return view_between(first, reader->at);
}

gint64 xt_json_read_int64(XtJsonReader *reader)
{
    XtView text = xt_json_read_number(reader);
    gint64 value = 0;

    if (text.len && !xt_number_parse_int64(text, &value) && !xt_decimal_parse_whole(text, &value))
        fail_mismatch(reader, text.data, "a 64-bit integer", text);
    return value;
}

gboolean xt_json_read_bool(XtJsonReader *reader)
{
    if (!claim(reader, XT_JSON_BOOL) || take_word(reader, "false"))
        return FALSE;
    return take_word(reader, "true") || fail_at(reader, reader->at, "expected true or false");
}

gboolean xt_json_take_null(XtJsonReader *reader)
{
    if (peek(reader) != XT_JSON_NULL)
        return FALSE;
    reader->value_due = FALSE;
    return take_word(reader, "null") || fail_at(reader, reader->at, "expected null");
}

static void enter(XtJsonReader *reader, XtJsonKind kind, guint8 closer)
{
    if (!claim(reader, kind))
        return;
    if (reader->depth == XT_MAX_NESTING) {
        fail_at(reader, reader->at, "its nesting " XT_PAST_NESTING);
        return;
    }
    reader->closers[++reader->depth] = closer;
    reader->at_first = TRUE;
    reader->at++;
}

void xt_json_enter_object(XtJsonReader *reader)
{
    enter(reader, XT_JSON_OBJECT, '}');
}

void xt_json_enter_array(XtJsonReader *reader)
{
    enter(reader, XT_JSON_ARRAY, ']');
}

/* Moves past an unread value, and then past a comma or the @closer. Returns: whether an item follows. */
static inline gboolean next_item(XtJsonReader *reader, guint8 closer)
{
    gboolean first = reader->at_first;
    guint8 byte;

    if (reader->value_due)
        xt_json_skip(reader);
    if (G_UNLIKELY(reader->closers[reader->depth] != closer))
        return fail_at(reader, reader->at, closer == '}' ? "expected an object" : "expected an array");
    byte = look(reader);
    reader->at_first = FALSE;
    if (byte == closer) {
        reader->at++;
        reader->depth--;
        return FALSE;
    }
    if (first)
        return TRUE;
    if (G_UNLIKELY(byte != ','))
        return fail_at(reader, reader->at, closer == '}' ? "expected ',' or '}'" : "expected ',' or ']'");
    reader->at++;
    return TRUE;
}

/* @key: NULL to check the key without decoding it. */
static inline gboolean next_member(XtJsonReader *reader, XtView *key)
{
    if (!next_item(reader, '}'))
        return FALSE;
    if (G_UNLIKELY(look(reader) != '"'))
        return fail_at(reader, reader->at, "expected a key");
    if (key)
        *key = reader->key = take_string(reader);
    else
        skip_string(reader);
    if (G_UNLIKELY(look(reader) != ':'))
        return fail_at(reader, reader->at, "expected ':'");
    reader->at++;
    reader->value_due = TRUE;
    return TRUE;
}

gboolean xt_json_next_key(XtJsonReader *reader, XtView *key)
{
    return next_member(reader, key);
}

gboolean xt_json_next_nonnull_key(XtJsonReader *reader, XtView *key)
{
    while (xt_json_next_key(reader, key)) {
        if (!xt_json_take_null(reader))
            return reader->value_due;
    }
    return FALSE;
}

gboolean xt_json_next_element(XtJsonReader *reader)
{
    reader->value_due = next_item(reader, ']');
    return reader->value_due;
}

void xt_json_leave(XtJsonReader *reader)
{
    gboolean in_object = reader->closers[reader->depth] == '}';

    while (in_object ? next_member(reader, NULL) : xt_json_next_element(reader))
        continue;
}

void xt_json_skip(XtJsonReader *reader)
{
    switch (peek(reader)) {
    case XT_JSON_OBJECT:
        xt_json_enter_object(reader);
        xt_json_leave(reader);
        break;
    case XT_JSON_ARRAY:
        xt_json_enter_array(reader);
        xt_json_leave(reader);
        break;
    case XT_JSON_STRING:
        reader->value_due = FALSE;
        skip_string(reader);
        break;
    case XT_JSON_NUMBER:
        xt_json_read_number(reader);
        break;
    case XT_JSON_BOOL:
        xt_json_read_bool(reader);
        break;
    case XT_JSON_NULL:
        xt_json_take_null(reader);
        break;
    case XT_JSON_NONE:
        break;
    }
}

XtView xt_json_read_raw(XtJsonReader *reader)
{
    const guint8 *first;

    look(reader);
    first = reader->at;
    xt_json_skip(reader);
    return reader->error ? NOTHING : view_between(first, reader->at);
}

gboolean xt_json_reader_check(const XtJsonReader *reader, GError **error)
{
    if (!reader->error)
        return TRUE;
    g_propagate_error(error, g_error_copy(reader->error));
    return FALSE;
}

gboolean xt_json_reader_finish(XtJsonReader *reader, GError **error)
{
    xt_json_skip(reader);
    while (reader->depth)
        xt_json_leave(reader);
    look(reader);
    if (reader->at != reader->end)
        fail_at(reader, reader->at, "text follows the document");
    return xt_json_reader_check(reader, error);
}

gboolean xt_json_validate(XtView text, GError **error)
{
    g_auto(XtJsonReader) reader = { 0 };

    xt_json_reader_start(&reader, text, XT_JSON_STRICT);
    return xt_json_reader_finish(&reader, error);
}
