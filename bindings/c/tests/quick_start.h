// Put before the manual's quick start, this checks the paths as they are freed.

#include "hash.h"

#define pathwave_paths_free(paths) \
    puts(hash_and_free(paths) == 0x4c95c7ac3ac78e33 ? "the hash is golden" : "the hash is wrong")
