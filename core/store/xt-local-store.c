/* Durability: a file's bytes are flushed before it gets its name, and its folder after that, as is the parent of each
 * folder that we make. So a published file never names one that a power cut could take away. */
#include "xt-local-store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "xt-checksums.h"
#include "xt-disk-writer.h"
#include "xt-limits.h"
#include "xt-random.h"

static gboolean fail_errno(GError **error, const char *action)
{
    int cause = errno;

    return xt_fail(error, cause == ENOENT || cause == ENOTDIR ? XT_ERROR_NOT_FOUND : XT_ERROR_IO, "cannot %s: %s",
                   action, g_strerror(cause));
}

/* A missing folder on the way to a new file is no "not found" for a caller to act on. */
static gboolean fail_to_write(GError **error, const char *action)
{
    return xt_fail(error, XT_ERROR_IO, "cannot %s: %s", action, g_strerror(errno));
}

static void describe(const struct stat *info, XtEntry *entry)
{
    entry->is_folder = S_ISDIR(info->st_mode);
    entry->size = info->st_size;
    entry->modified_ns = (gint64)((guint64)info->st_mtim.tv_sec * 1000000000 + (guint64)info->st_mtim.tv_nsec);
    entry->revision = (guint64)entry->modified_ns;
}

static gboolean local_stat(gpointer store, XtJob *job, const char *location, XtEntry *entry, GError **error)
{
    struct stat info;

    if (stat(location, &info) != 0)
        return fail_errno(error, "look it up");
    describe(&info, entry);
    return TRUE;
}

static gboolean list_entries(DIR *dir, const char *after, XtListFlags flags, XtListing *listing, GError **error)
{
    const struct dirent *item;

    while (errno = 0, (item = readdir(dir))) {
        XtEntry entry = { .name = item->d_name, .is_folder = item->d_type == DT_DIR, .size = -1, .modified_ns = -1 };
        struct stat info;

        if (strcmp(entry.name, ".") == 0 || strcmp(entry.name, "..") == 0 || (after && strcmp(entry.name, after) <= 0))
            continue;
        if (item->d_type != DT_DIR && (item->d_type != DT_REG || flags & XT_LIST_DETAILS)) {
            if (fstatat(dirfd(dir), entry.name, &info, 0) == 0)
                describe(&info, &entry);
            else if (errno == ENOENT)
                continue; /* deleted meanwhile, or a dangling link */
            else
                return fail_errno(error, "look up one of its files");
        }
        xt_listing_add(listing, &entry);
    }
    return errno == 0 || fail_errno(error, "list it");
}

static gboolean local_list(gpointer store, XtJob *job, const char *folder, const char *after, XtListFlags flags,
                           XtListing *listing, GError **error)
{
    DIR *dir = opendir(folder);
    gboolean listed;

    if (!dir)
        return errno == ENOENT || errno == ENOTDIR || fail_errno(error, "list it");
    listed = list_entries(dir, after, flags, listing, error);
    closedir(dir);
    return listed;
}

/* An input is its descriptor plus one, so that it is never NULL. */
static int input_fd(gpointer input)
{
    return GPOINTER_TO_INT(input) - 1;
}

static gpointer local_open_input(gpointer store, XtJob *job, const char *location, gint64 *size, GError **error)
{
    int fd = open(location, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe must not hang us */
    struct stat info;

    if (fd < 0) {
        fail_errno(error, "open it");
        return NULL;
    }
    if (fstat(fd, &info) != 0 || !S_ISREG(info.st_mode)) {
        xt_fail(error, XT_ERROR_IO, "it is not a regular file");
        close(fd);
        return NULL;
    }
    *size = info.st_size;
    return GINT_TO_POINTER(fd + 1);
}

static gboolean local_read_input(gpointer input, guint64 offset, guint8 *into, gsize len, GError **error)
{
    for (gsize done = 0; done < len;) {
        gssize got = pread(input_fd(input), into + done, len - done, (off_t)(offset + done));

        if (got == 0)
            return xt_fail(error, XT_ERROR_IO, "it shrank while being read");
        if (got < 0 && errno != EINTR)
            return fail_errno(error, "read it");
        done += (gsize)MAX(got, 0);
    }
    return TRUE;
}

static void local_close_input(gpointer input)
{
    close(input_fd(input));
}

static GBytes *local_read(gpointer store, XtJob *job, const char *location, gsize limit, GError **error)
{
    gint64 size = -1;
    gpointer input = local_open_input(store, job, location, &size, error);
    g_autofree guint8 *content = NULL;
    gboolean done;

    if (!input)
        return NULL;
    if ((guint64)size > limit) {
        done = xt_fail(error, XT_ERROR_CORRUPT, "its size " XT_PAST_DOCUMENT);
    } else {
        content = g_malloc(MAX(size, 1));
        done = local_read_input(input, 0, content, (gsize)size, error);
    }
    local_close_input(input);
    return done ? g_bytes_new_take(g_steal_pointer(&content), (gsize)size) : NULL;
}

static gboolean flush_folder(const char *folder)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    gboolean flushed = fd >= 0 && (fsync(fd) == 0 || errno == EINVAL); /* some file systems cannot */

    if (fd >= 0)
        close(fd);
    return flushed;
}

static gboolean make_folders(const char *folder)
{
    g_autofree char *parent = g_path_get_dirname(folder);

    if (mkdir(folder, 0777) == 0)
        return flush_folder(parent);
    if (errno != ENOENT || strcmp(parent, folder) == 0)
        return errno == EEXIST;
    return make_folders(parent) && (mkdir(folder, 0777) == 0 || errno == EEXIST) && flush_folder(parent);
}

static void remove_checksum(const char *location)
{
    g_autofree char *checksum = xt_checksums_locate(location);

    unlink(checksum);
}

typedef struct {
    char *location, *folder;
    XtWriteMode mode;
    gboolean lacks_folder;
    XtDiskWriter file;
    /* NULL while the file has no name at all, so that a killed process leaves nothing behind. */
    char *temporary;
} Output;

static void name_temporary(Output *output, const char *folder)
{
    g_autofree char *id = xt_random_uuid();

    g_free(output->temporary);
    output->temporary = g_strdup_printf("%s/.xtkit-%s.tmp", folder, id);
}

/* Starts in the nearest folder that exists: even an empty metadata folder would change how engines see a table. */
static int open_unfinished(Output *output, const char *folder)
{
    g_autofree char *parent = g_path_get_dirname(folder);
    int fd = access("/proc/self/fd", X_OK) == 0 ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;

    if (fd >= 0) {
        g_clear_pointer(&output->temporary, g_free);
        return fd;
    }
    name_temporary(output, folder);
    fd = open(output->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    if (fd >= 0 || errno != ENOENT || strcmp(parent, folder) == 0)
        return fd;
    output->lacks_folder = TRUE;
    return open_unfinished(output, parent);
}

static void local_close_output(gpointer data)
{
    Output *output = data;

    xt_disk_writer_clear(&output->file);
    if (output->file.fd >= 0)
        close(output->file.fd);
    if (output->temporary)
        unlink(output->temporary);
    g_free(output->temporary);
    g_free(output->location);
    g_free(output->folder);
    g_free(output);
}

static gpointer local_open_output(gpointer store, XtJob *job, const char *location, XtWriteMode mode, GError **error)
{
    Output *output = g_new(Output, 1);

    *output = (Output){ .location = g_strdup(location), .folder = g_path_get_dirname(location), .mode = mode };
    output->file.fd = open_unfinished(output, output->folder);
    if (output->file.fd >= 0)
        return output;
    xt_fail(error, XT_ERROR_IO, "cannot create it: %s; make the folder writable, or choose another with --targetpath",
            g_strerror(errno));
    local_close_output(output);
    return NULL;
}

void xt_local_store_bypass_cache(gpointer output)
{
    ((Output *)output)->file.bypasses_cache = TRUE;
}

static gboolean local_write_output(gpointer data, XtView bytes, GError **error)
{
    return xt_disk_writer_put(&((Output *)data)->file, bytes) || fail_to_write(error, "write it");
}

static int link_unnamed(const Output *output, const char *name)
{
    g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", output->file.fd);

    return linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

static int give_name(Output *output)
{
    if (output->mode == XT_WRITE_CREATE) {
        if (!output->temporary)
            return link_unnamed(output, output->location);
        if (link(output->temporary, output->location) == 0)
            return 0;
        return errno == EEXIST ? -1
                               : renameat2(AT_FDCWD, output->temporary, AT_FDCWD, output->location, RENAME_NOREPLACE);
    }
    if (!output->temporary) {
        name_temporary(output, output->folder);
        if (link_unnamed(output, output->temporary) != 0)
            return -1;
    }
    remove_checksum(output->location);
    return rename(output->temporary, output->location);
}

static gboolean local_finish_output(gpointer data, GError **error)
{
    Output *output = data;

    if (!xt_disk_writer_finish(&output->file))
        return fail_to_write(error, "flush it");
    if (output->lacks_folder && !make_folders(output->folder))
        return fail_to_write(error, "make its folder");
    /* A checksum that outlived an earlier file of this name would make Hadoop reject ours. */
    if (output->mode == XT_WRITE_CREATE && access(output->location, F_OK) != 0)
        remove_checksum(output->location);
    if (give_name(output) != 0)
        return errno == EEXIST ? xt_fail(error, XT_ERROR_CONFLICT, "someone else created it first")
                               : fail_to_write(error, "create it");
    if (!flush_folder(output->folder))
        return xt_fail(error, XT_ERROR_OUTCOME_UNKNOWN, "cannot flush its folder: %s", g_strerror(errno));
    return TRUE;
}

gboolean xt_local_store_link(const char *from, const char *to, gboolean *linked, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(to);
    struct stat info;

    /* A file with another name may be someone else's, whose time must not change. */
    if (lstat(from, &info) != 0 || !S_ISREG(info.st_mode) || info.st_nlink > 1)
        return TRUE;
    /* Readers may take a file's time for that of its commit. */
    if (access(to, F_OK) == 0 || utimensat(AT_FDCWD, from, NULL, 0) != 0 || !make_folders(folder))
        return TRUE;
    remove_checksum(to);
    *linked = link(from, to) == 0;
    return !*linked || flush_folder(folder) ||
           xt_fail(error, XT_ERROR_OUTCOME_UNKNOWN, "cannot flush its folder: %s", g_strerror(errno));
}

static gboolean local_remove(gpointer store, XtJob *job, const char *location, GError **error)
{
    remove_checksum(location);
    return unlink(location) == 0 || errno == ENOENT || errno == ENOTDIR || fail_errno(error, "delete it");
}

const XtStoreOps xt_local_store_ops = {
    .struct_size = sizeof(XtStoreOps),
    .stat = local_stat,
    .list = local_list,
    .read = local_read,
    .open_input = local_open_input,
    .read_input = local_read_input,
    .close_input = local_close_input,
    .open_output = local_open_output,
    .write_output = local_write_output,
    .finish_output = local_finish_output,
    .close_output = local_close_output,
    .remove = local_remove,
};
