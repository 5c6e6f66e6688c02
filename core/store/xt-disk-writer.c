#include "xt-disk-writer.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Direct writes need their memory, offset and length aligned to the disk's blocks. */
#define CHUNK_BYTES ((gsize)4 << 20)
#define CHUNK_ALIGNMENT 4096
#define CACHED_BYTES (4 * CHUNK_BYTES)
#define EARLY_FLUSH_BYTES ((gsize)256 << 10)

static gboolean set_direct(XtDiskWriter *writer, gboolean is_direct)
{
    if (writer->is_direct != is_direct && fcntl(writer->fd, F_SETFL, is_direct ? O_DIRECT : 0) == 0)
        writer->is_direct = is_direct;
    return writer->is_direct == is_direct;
}

static gboolean write_all(XtDiskWriter *writer, XtView bytes)
{
    for (gsize done = 0; done < bytes.len;) {
        gssize put = write(writer->fd, bytes.data + done, bytes.len - done);

        /* Some file systems take the flag, and then refuse the write. */
        if (put < 0 && errno != EINTR && !(errno == EINVAL && writer->is_direct && set_direct(writer, FALSE)))
            return FALSE;
        done += (gsize)MAX(put, 0);
    }
    writer->written += bytes.len;
    /* Starts the disk on a large file now, so that the final flush has little left to wait for. */
    if (bytes.len >= EARLY_FLUSH_BYTES && !writer->is_direct)
        sync_file_range(writer->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    return TRUE;
}

static gboolean write_chunk(XtDiskWriter *writer)
{
    const XtView bytes = xt_view(writer->chunk, writer->chunk_len);

    if (writer->written == CACHED_BYTES || bytes.len < CHUNK_BYTES)
        set_direct(writer, bytes.len == CHUNK_BYTES); /* where that fails, the file is written as any other */
    writer->chunk_len = 0;
    return write_all(writer, bytes);
}

gboolean xt_disk_writer_put(XtDiskWriter *writer, XtView bytes)
{
    if (!writer->bypasses_cache)
        return write_all(writer, bytes);
    if (!writer->chunk)
        writer->chunk = g_aligned_alloc(1, CHUNK_BYTES, CHUNK_ALIGNMENT);
    for (gsize done = 0, len; done < bytes.len; done += len) {
        len = MIN(bytes.len - done, CHUNK_BYTES - writer->chunk_len);
        memcpy(writer->chunk + writer->chunk_len, bytes.data + done, len);
        writer->chunk_len += len;
        if (writer->chunk_len == CHUNK_BYTES && !write_chunk(writer))
            return FALSE;
    }
    return TRUE;
}

gboolean xt_disk_writer_finish(XtDiskWriter *writer)
{
    return (writer->chunk_len == 0 || write_chunk(writer)) && fsync(writer->fd) == 0;
}

void xt_disk_writer_clear(XtDiskWriter *writer)
{
    g_clear_pointer(&writer->chunk, g_aligned_free);
}
