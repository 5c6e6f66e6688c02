/* xt-json-stream.h: JSON objects that are handed to a function one at a time, so that memory holds only one.
 *
 *     g_auto(XtJsonStream) out = { func, data };
 *
 *     xt_json_member_int64(xt_json_stream_begin(&out), "rows", 3);
 *     return xt_json_stream_end(&out, error); */
#pragma once
#include "xt-json-writer.h"

typedef struct {
    gboolean (*func)(XtView object, gpointer data, GError **error);
    gpointer data;

    XtJsonWriter json; /* within the object that was begun last */
    XtBuffer text;
    gboolean stopped; /* @func has failed */
} XtJsonStream;

/* Starts an object. Returns: the stream's writer, for its members. */
XtJsonWriter *xt_json_stream_begin(XtJsonStream *stream);
/* The same for the first object about a file, which has the member "kind". */
XtJsonWriter *xt_json_stream_begin_header(XtJsonStream *stream, const char *kind);
/* The same for an object in a list of files. @bytes may be -1. */
XtJsonWriter *xt_json_stream_begin_file(XtJsonStream *stream, const char *path, const char *kind, gint64 bytes);
/* Ends the object and hands it over. */
XT_CHECKED gboolean xt_json_stream_end(XtJsonStream *stream, GError **error);
/* Hands over the document @text on one line. One that is no object becomes the member "value" of one. Strings that hold
 * JSON, under one of the keys in @embedded (nullable), are replaced by that. */
XT_CHECKED gboolean xt_json_stream_copy(XtJsonStream *stream, XtView text, const char *const *embedded, GError **error);
/* A header with only the @kind, and then the document @text. */
XT_CHECKED gboolean xt_json_stream_document(XtJsonStream *stream, const char *kind, XtView text, GError **error);
/* Adds @file to @error, unless it is named there or the error is that of the stream's function. Returns: FALSE */
gboolean xt_json_stream_blame(const XtJsonStream *stream, const char *file, GError **error);
void xt_json_stream_clear(XtJsonStream *stream);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(XtJsonStream, xt_json_stream_clear)

/* A negative @count is unknown, and null. */
void xt_json_member_count(XtJsonWriter *writer, const char *key, gint64 count);
/* Writes the object or array that @text holds, or else @text as xt_json_write_text() does. */
void xt_json_write_embedded(XtJsonWriter *writer, XtView text);
