/* xt-avro-show.h: Avro values as JSON for people: unions unwrapped, logical types applied, and bytes in hexadecimal. */
#pragma once
#include "xt-avro-value.h"
#include "xt-json-stream.h"

/* Where a value lies in its record. */
typedef struct XtAvroPlace XtAvroPlace;
struct XtAvroPlace {
    const XtAvroValue *value; /* never a null */
    XtView name;              /* its field's name or its key; empty for an item of an array */
    const XtAvroPlace *up;    /* NULL for the record itself */
};

/* For values that only the caller can decode. Returns: whether it has written the value at @place. */
typedef gboolean (*XtAvroShowFunc)(XtJsonWriter *json, const XtAvroPlace *place, gpointer data);

/* @value and @show may be NULL. */
void xt_avro_show(XtJsonWriter *json, const XtAvroValue *value, XtAvroShowFunc show, gpointer data);
/* Writes @value as if its type had this logical type. Returns: FALSE, with nothing written, if that does not fit. */
gboolean xt_avro_show_as(XtJsonWriter *json, const XtAvroValue *value, const char *logical_type, gint32 scale);
/* Streams a header with @kind and the file's "metadata", and then each record. */
XT_CHECKED gboolean xt_avro_dump(XtJsonStream *out, const char *kind, XtAvroReader *reader, XtAvroShowFunc show,
                                 gpointer data, GError **error);
