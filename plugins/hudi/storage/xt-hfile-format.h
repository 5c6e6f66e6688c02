/* xt-hfile-format.h: the constants of HFile version 3, the sorted key-value file of HBase. Integers are big-endian.
 *
 *     data blocks, meta blocks, data index, meta index, file info, trailer */
#pragma once

#define XT_HFILE_MAGIC_DATA "DATABLK*"
#define XT_HFILE_MAGIC_INDEX "IDXROOT2"
#define XT_HFILE_MAGIC_INFO "FILEINF2"
#define XT_HFILE_MAGIC_TRAILER "TRABLK\"$"
#define XT_HFILE_MAGIC_PROTOBUF "PBUF"
#define XT_HFILE_VERSION 3
#define XT_HFILE_TRAILER_SIZE 4096

/* A block's header, by the offsets of its members. The payload follows, and then its checksums. */
enum {
    XT_HFILE_AT_STORED_SIZE = 8, /* of the payload and the checksums */
    XT_HFILE_AT_PLAIN_SIZE = 12,
    XT_HFILE_AT_CHECKED_SIZE = 29, /* of the header and the stored payload */
    XT_HFILE_HEADER_SIZE = 33,
};

/* The fields of the trailer's protobuf message. */
typedef enum {
    XT_HFILE_INFO_OFFSET = 1,
    XT_HFILE_INDEX_OFFSET,
    XT_HFILE_INDEX_SIZE,
    XT_HFILE_PLAIN_BYTES,
    XT_HFILE_INDEX_COUNT,
    XT_HFILE_META_COUNT,
    XT_HFILE_ENTRY_COUNT,
    XT_HFILE_INDEX_LEVELS,
    XT_HFILE_FIRST_BLOCK,
    XT_HFILE_LAST_BLOCK,
    XT_HFILE_COMPARATOR,
    XT_HFILE_CODEC,
    XT_HFILE_FIELD_END,
} XtHFileField;

enum {
    XT_HFILE_CODEC_GZIP = 1,
    XT_HFILE_CODEC_NONE = 2,
};

enum {
    XT_PROTOBUF_VARINT = 0,
    XT_PROTOBUF_BYTES = 2,
};

/* Names in the file info. */
#define XT_HFILE_INFO_SCHEMA "schema"
#define XT_HFILE_INFO_KEY_VALUE_VERSION "KEY_VALUE_VERSION"
