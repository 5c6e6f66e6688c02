/* xt-hdfs-site.h: what Hadoop's own files say about a cluster. */
#pragma once
#include "xt-error.h"

/* Returns: (transfer full): core-site.xml and hdfs-site.xml of HADOOP_CONF_DIR, with @properties over them. */
GHashTable *xt_hdfs_read_site(GHashTable *properties, GError **error);
/* Returns: (transfer full): the host, host:port or name service of @origin, or else that of fs.defaultFS. */
char *xt_hdfs_authority(GHashTable *site, const char *origin, GError **error);
/* Returns: (transfer full): the URLs of the namenodes' web servers, at least one. */
GStrv xt_hdfs_find_namenodes(GHashTable *site, const char *origin, const char *authority, GError **error);
/* Of "host" or "host:port". Returns: (transfer full) */
char *xt_hdfs_host_of(const char *address);

/* Looks in a file that `hdfs fetchdt` or YARN wrote. @token: (out) (transfer full): as a URL has it, or NULL if the
 * file has none for @authority. */
gboolean xt_hdfs_find_token(const char *path, const char *authority, char **token, GError **error) XT_CHECKED;
