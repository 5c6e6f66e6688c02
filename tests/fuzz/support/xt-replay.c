/* Stands in for libFuzzer: runs a target once on each file that is named, or that lies in a folder that is named. */
#include <stdio.h>

#include "xt-fuzz.h"

static guint replay(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    g_autoptr(GMappedFile) file = folder ? NULL : g_mapped_file_new(path, FALSE, NULL);
    g_autofree guint8 *exact = NULL;
    guint count = 0;

    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);

        count += replay(inner);
    }
    if (folder)
        return count;
    fprintf(stderr, "%s\n", path);
    require(file != NULL);
    exact = g_memdup2(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    LLVMFuzzerTestOneInput(exact ? exact : (const guint8 *)"", g_mapped_file_get_length(file));
    return 1;
}

int main(int argc, char **argv)
{
    guint count = 0;

    LLVMFuzzerInitialize(&argc, &argv);
    for (int i = 1; i < argc; i++)
        count += replay(argv[i]);
    return count == 0;
}
