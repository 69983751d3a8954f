// A game loop that polls for its paths. Halfway through, one of two gates is shut,
// and the units whose paths it cuts ask again.
//
//     cc game_loop.c $(pkg-config --cflags --libs pathwave-static) -o game_loop && ./game_loop [cpu]

#include <pathwave.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SIDE = 96, N_UNITS = 200 };

static void check(PathwaveResult result) {
    if (result != PATHWAVE_RESULT_OK) {
        fprintf(stderr, "error: %s\n", pathwave_last_error());
        exit(EXIT_FAILURE);
    }
}

static void draw_frame(void) { nanosleep(&(struct timespec){.tv_nsec = 16000000}, NULL); }

// A real game would go on with its frames, and poll in each.
static PathwavePaths *play_until_answered(PathwaveEngine *engine, PathwaveLayer *layer,
                                          const PathwaveRequest *requests, size_t n_requests) {
    PathwaveTicket *ticket;
    PathwavePaths *paths;
    PathwaveResult result;
    check(pathwave_submit(layer, requests, n_requests, NULL, &ticket));
    while ((result = pathwave_ticket_poll(ticket, &paths)) == PATHWAVE_RESULT_PENDING) {
        check(pathwave_engine_frame(engine, 2000));
        draw_frame();
    }
    pathwave_ticket_free(ticket);
    check(result);

    double total = 0;
    for (size_t i = 0; i < paths->n_paths; i++) total += paths->costs[i];
    printf("%zu paths that cost %.1f on average\n", paths->n_paths, total / paths->n_paths);
    return paths;
}

int main(int argc, char **argv) {
    PathwaveEngineOptions options = {.size = sizeof options};
    if (argc > 1 && strcmp(argv[1], "cpu") == 0) options.backend = PATHWAVE_BACKEND_CPU;

    // A wall down the middle has a gate near each end.
    static uint8_t terrains[SIDE][SIDE];
    memset(terrains, 1, sizeof terrains);
    for (int y = 0; y < SIDE; y++) terrains[y][SIDE / 2] = y == 20 || y == 70;

    PathwaveEngine *engine;
    PathwaveMap *map;
    PathwaveLayer *walker;
    check(pathwave_engine_new(&options, &engine));
    check(pathwave_map_new(engine, SIDE, SIDE, &terrains[0][0], sizeof terrains, &map));
    check(pathwave_layer_new(map, NULL, &walker));

    PathwaveRequest requests[N_UNITS];
    for (int i = 0; i < N_UNITS; i++) {
        requests[i] = (PathwaveRequest){{i % 8, i * 7 % SIDE}, {SIDE - 1, i * 5 % SIDE}};
    }
    PathwavePaths *paths = play_until_answered(engine, walker, requests, N_UNITS);

    const PathwaveEdit shut = {.first = {SIDE / 2, 20}, .last = {SIDE / 2, 20}, .value = 0};
    bool is_cut[N_UNITS];
    check(pathwave_map_edit(map, &shut, 1));
    check(pathwave_paths_cut(walker, paths, is_cut, N_UNITS));
    size_t n_cut = 0;
    for (int i = 0; i < N_UNITS; i++) {
        if (is_cut[i]) requests[n_cut++] = requests[i];
    }
    pathwave_paths_free(play_until_answered(engine, walker, requests, n_cut));

    pathwave_paths_free(paths);
    pathwave_layer_free(walker);
    pathwave_map_free(map);
    pathwave_engine_free(engine);
}
