// The hash of the Rust tests: FNV-1a over each status's name, cost and turning points.

#include <pathwave.h>

static uint64_t mix(uint64_t hash, uint32_t value, int n_bytes) {
    for (int i = 0; i < n_bytes; i++) hash = (hash ^ (value >> 8 * i & 255)) * 0x100000001b3;
    return hash;
}

static uint64_t hash_and_free(PathwavePaths *paths) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < paths->n_paths; i++) {
        for (const char *c = pathwave_status_name(paths->statuses[i]); *c; c++) hash = mix(hash, *c, 1);
        hash = mix(hash, paths->integer_costs[i], 4);
        for (size_t ix = paths->offsets[i]; ix < paths->offsets[i + 1]; ix++) {
            hash = mix(mix(hash, paths->points[ix].x, 4), paths->points[ix].y, 4);
        }
    }
    pathwave_paths_free(paths);
    return hash;
}
