/* xt-avro-reader.h: an Avro container file that is in memory whole. One thread walks the blocks, which is cheap; any
 * thread may then open and decode them. The caller adds the file's name to errors with g_prefix_error(). */
#pragma once
#include "xt-avro-schema.h"
#include "xt-compress.h"
#include "xt-cursor.h"

#define XT_AVRO_MAGIC "Obj\1"
#define XT_AVRO_SYNC_SIZE 16

typedef struct XtAvroReader XtAvroReader;

typedef struct {
    XtView key, value;
} XtAvroMeta;

/* May be copied. It borrows from the file's bytes alone, so it may outlive its reader. */
typedef struct {
    gsize count;   /* of records; not to be trusted until xt_avro_block_open() has passed */
    XtView stored; /* compressed */
    gsize offset;  /* in the file */
    XtCodec codec;
    gboolean empty_records; /* the schema's values take no bytes */
} XtAvroBlock;

/* Reads the header. @file is borrowed and must outlive the reader. @cache may be NULL.
 * Returns: (transfer full): NULL with XT_ERROR_CORRUPT, or with XT_ERROR_REFUSED for a codec that we lack. */
XtAvroReader *xt_avro_reader_new(XtView file, XtAvroCache *cache, GError **error);
void xt_avro_reader_free(XtAvroReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(XtAvroReader, xt_avro_reader_free)

/* Returns: (transfer none) */
XtAvroSchema *xt_avro_reader_schema(const XtAvroReader *reader);
/* Returns: a value of the header's metadata, borrowed from the file; `.data` is NULL if there is no such key. */
XtView xt_avro_reader_meta(const XtAvroReader *reader, const char *key);
/* Returns: (transfer none): all of the metadata, in the file's order. */
const XtAvroMeta *xt_avro_reader_all_meta(const XtAvroReader *reader, gsize *count);

/* @block: (out): the next block that holds records; its count is 0 at the end of the file. */
XT_CHECKED gboolean xt_avro_reader_next(XtAvroReader *reader, XtAvroBlock *block, GError **error);

/* Decompresses @block, replacing what @scratch held. @records borrows from @scratch, or from the file if it is not
 * compressed. Decode `block->count` records from it, then call xt_avro_block_finish(). */
XT_CHECKED gboolean xt_avro_block_open(const XtAvroBlock *block, XtBuffer *scratch, XtCursor *records, GError **error);
/* Fails if bytes are left over, which means that the block's count or the schema is wrong. */
XT_CHECKED gboolean xt_avro_block_finish(const XtAvroBlock *block, const XtCursor *records, GError **error);

/* Whether @bytes start as a container does. */
static inline gboolean xt_avro_is_container(XtView bytes)
{
    return xt_view_has_prefix(bytes, XT_AVRO_MAGIC);
}

/* Returns: the value of "avro.codec" for @codec, or NULL if Avro has none. */
const char *xt_avro_codec_name(XtCodec codec);
