/* xt-json-reader.h: a strict (RFC 8259) pull reader that allocates nothing per value. One thread at a time.
 *
 *     g_auto(XtJsonReader) json = { 0 };
 *     XtView key;
 *
 *     xt_json_reader_start(&json, line, XT_JSON_STRICT);
 *     xt_json_enter_object(&json);
 *     while (xt_json_next_key(&json, &key)) {
 *         if (xt_view_is(key, "path"))
 *             file->path = xt_json_read_string(&json);
 *         else if (xt_view_is(key, "size"))
 *             file->size = xt_json_read_int64(&json);
 *     }
 *     return xt_json_reader_finish(&json, error);
 *
 * Skipping: a value that you do not read is checked and skipped by the next xt_json_next_*(). A container that you
 * enter must be looped to its end, or left with xt_json_leave().
 *
 * Errors: the first one sticks, be it bad grammar or a value of another kind than you asked for. From then on loops
 * end and reads give 0, FALSE or "", so one check at the end is enough. Trust nothing that was read before that check.
 *
 * Lifetimes: every key, string and raw text stays valid until the reader is started again or cleared, provided that
 * the input does too. None ends in NUL, and a string may hold NUL. To read JSON inside a string, start a second
 * reader on it. */
#pragma once
#include "xt-buffer.h"
#include "xt-limits.h"

typedef enum {
    XT_JSON_STRICT = 0,
    XT_JSON_ALLOW_NON_FINITE = 1 << 0, /* bare NaN, Infinity and -Infinity are numbers */
} XtJsonFlags;

typedef enum {
    XT_JSON_NONE, /* no value: after an error, or of a missing node */
    XT_JSON_NULL,
    XT_JSON_BOOL,
    XT_JSON_NUMBER,
    XT_JSON_STRING,
    XT_JSON_ARRAY,
    XT_JSON_OBJECT,
} XtJsonKind;

/* Start from zeros. Reuse one reader for many documents, and never copy it. */
typedef struct {
    /* Whether the key or string read last held half a surrogate pair, which became U+FFFD. */
    gboolean lone_surrogate;

    /* The rest is private. */
    const guint8 *start, *at, *end;
    XtJsonFlags flags;
    gboolean value_due; /* a value comes next */
    gboolean at_first;  /* the innermost container has had no item yet */
    guint depth;
    XtView key; /* the last one, for messages */
    XtBuffer unescaped;
    GError *error;
    guint8 closers[XT_MAX_NESTING + 1]; /* by depth: '}' or ']' */
} XtJsonReader;

/* Begins a document, and forgets the one before along with its error. Borrows @text. */
void xt_json_reader_start(XtJsonReader *reader, XtView text, XtJsonFlags flags);
/* Checks and skips whatever is unread, and that only white space follows the document.
 * Returns: FALSE with the first error, an XT_ERROR_CORRUPT that gives the byte offset. The caller adds the file. */
XT_CHECKED gboolean xt_json_reader_finish(XtJsonReader *reader, GError **error);
/* Reports the first error so far, and reads nothing. */
XT_CHECKED gboolean xt_json_reader_check(const XtJsonReader *reader, GError **error);
/* Makes an objection of the caller's stick like any other error, unless there already is one. */
void xt_json_reader_fail(XtJsonReader *reader, XtError code, const char *format, ...) G_GNUC_PRINTF(3, 4);
void xt_json_reader_clear(XtJsonReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtJsonReader, xt_json_reader_clear)

/* The kind of the next value, which stays unread. */
XtJsonKind xt_json_peek(XtJsonReader *reader);
/* "an object", "a string" and so on, for messages. */
const char *xt_json_kind_name(XtJsonKind kind);

void xt_json_enter_object(XtJsonReader *reader);
void xt_json_enter_array(XtJsonReader *reader);
/* Each moves to the next value. Returns: FALSE at the container's end, which it then leaves, or after an error. */
gboolean xt_json_next_key(XtJsonReader *reader, XtView *key);
gboolean xt_json_next_element(XtJsonReader *reader);
/* Like xt_json_next_key(), but passes over members that are null, for formats in which null means absent. */
gboolean xt_json_next_nonnull_key(XtJsonReader *reader, XtView *key);
/* Skips the rest of the innermost container. */
void xt_json_leave(XtJsonReader *reader);

/* Valid UTF-8, with its escapes resolved. */
XtView xt_json_read_string(XtJsonReader *reader);
/* The number as it is written, for xt-number.h or xt-decimal.h. */
XtView xt_json_read_number(XtJsonReader *reader);
/* A number that is not exactly a 64-bit integer is an error. 1.0 and 1e3 are integers. */
gint64 xt_json_read_int64(XtJsonReader *reader);
gboolean xt_json_read_bool(XtJsonReader *reader);
/* Returns: TRUE if the next value is null, and reads it. Any other value stays unread, and is no error. */
gboolean xt_json_take_null(XtJsonReader *reader);
/* The next value of any kind, checked, as it is written. */
XtView xt_json_read_raw(XtJsonReader *reader);
void xt_json_skip(XtJsonReader *reader);

/* Whether @text is one JSON document. */
XT_CHECKED gboolean xt_json_validate(XtView text, GError **error);
