// Uses the installed library as a C program does. Its argument is the number of a PathwaveBackend.

#include <inttypes.h>
#include <math.h>
#include <pathwave.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hash.h"

#define EXPECT(condition)                                                                     \
    do {                                                                                      \
        if (!(condition)) {                                                                   \
            fprintf(stderr, "api.c:%d: %s\nlast error: %s\n", __LINE__, #condition,           \
                    pathwave_last_error());                                                   \
            exit(EXIT_FAILURE);                                                               \
        }                                                                                     \
    } while (0)
#define OK(call) EXPECT((call) == PATHWAVE_RESULT_OK)
#define FAILS(call, result, words) EXPECT((call) == (result) && strstr(pathwave_last_error(), words))
#define REFUSED(call, words) FAILS(call, PATHWAVE_RESULT_INVALID_ARGUMENT, words)
#define OPTIONS(...) (&(PathwaveOptions){.size = sizeof(PathwaveOptions), __VA_ARGS__})
#define PROFILE(...) (&(PathwaveProfile){.size = sizeof(PathwaveProfile), __VA_ARGS__})

static PathwaveEngine *engine;

// The dice of the Rust tests.
static uint32_t roll(uint64_t *state, uint32_t n_choices) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (bits ^ bits >> 31) % n_choices;
}

enum { WIDTH = 200, HEIGHT = 150, N_REQUESTS = 40 };
static const uint64_t GOLDEN = 0x2e3b7567fb598f72;
static uint8_t noise[HEIGHT][WIDTH];
static PathwaveRequest golden_requests[N_REQUESTS];

static PathwaveCell open_cell(uint64_t *dice) {
    for (;;) {
        const int32_t x = roll(dice, WIDTH), y = roll(dice, HEIGHT);
        if (noise[y][x]) return (PathwaveCell){x, y};
    }
}

static void *solve_golden(void *layer) {
    PathwavePaths *paths;
    PathwaveTicket *ticket;
    OK(pathwave_submit(layer, golden_requests, N_REQUESTS, NULL, &ticket));
    OK(pathwave_find_paths(layer, golden_requests, N_REQUESTS, NULL, &paths));
    EXPECT(hash_and_free(paths) == GOLDEN);
    OK(pathwave_ticket_finish(ticket, &paths));
    EXPECT(hash_and_free(paths) == GOLDEN);
    pathwave_ticket_free(ticket);
    return NULL;
}

static void threads_get_the_golden_hash(void) {
    uint64_t dice = 7;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        noise[i / WIDTH][i % WIDTH] = roll(&dice, 100) < 20 ? 0 : 1 + roll(&dice, 1);
    }
    dice = 1;
    for (int i = 0; i < N_REQUESTS; i++) {
        golden_requests[i].start = open_cell(&dice);
        golden_requests[i].goal = open_cell(&dice);
    }
    PathwaveMap *map;
    PathwaveLayer *layer;
    OK(pathwave_map_new(engine, WIDTH, HEIGHT, &noise[0][0], sizeof noise, &map));
    OK(pathwave_layer_new(map, NULL, &layer));
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) EXPECT(pthread_create(&threads[i], NULL, solve_golden, layer) == 0);
    for (int i = 0; i < 3; i++) EXPECT(pthread_join(threads[i], NULL) == 0);
    pathwave_layer_free(layer);
    pathwave_map_free(map);
}

static const uint8_t YARD[] = {
    1, 1, 0, 1, 1,  //
    1, 1, 0, 1, 1,  //
    1, 1, 3, 1, 1,  //
};
static const PathwaveRequest ACROSS = {{0, 0}, {4, 0}};

// The answer to one request, as the command would print it.
static const char *answer(PathwaveLayer *layer, PathwaveRequest request, const PathwaveOptions *options) {
    static char text[256];
    PathwavePaths *paths;
    OK(pathwave_find_paths(layer, &request, 1, options, &paths));
    char *end = text + sprintf(text, "%s %.2f", pathwave_status_name(paths->statuses[0]), paths->costs[0]);
    for (size_t ix = 0; ix < paths->offsets[1]; ix++) {
        end += sprintf(end, " %" PRId32 ",%" PRId32, paths->points[ix].x, paths->points[ix].y);
    }
    if (!paths->is_whole[0]) strcpy(end, " ...");
    pathwave_paths_free(paths);
    return text;
}

#define ANSWERS(layer, request, options, expected)                          \
    do {                                                                    \
        const char *text = answer(layer, request, options);                 \
        if (strcmp(text, expected)) fprintf(stderr, "got %s\n", text);      \
        EXPECT(strcmp(text, expected) == 0);                                \
    } while (0)

static void options_and_profiles_apply(PathwaveMap *map, PathwaveLayer *walker) {
    const PathwaveRequest into_wall = {{0, 0}, {2, 0}}, out_of_wall = {{2, 0}, {0, 0}};
    ANSWERS(walker, ACROSS, NULL, "found 8.83 0,0 0,1 1,2 3,2 3,1 4,0");
    ANSWERS(walker, ACROSS, OPTIONS(.every_cell = true), "found 8.83 0,0 0,1 1,2 2,2 3,2 3,1 4,0");
    ANSWERS(walker, ACROSS, OPTIONS(.max_points = 2), "found 8.83 0,0 0,1 ...");
    ANSWERS(walker, ACROSS, OPTIONS(.cost_limit = 8.5), "over_limit inf");
    ANSWERS(walker, into_wall, NULL, "goal_blocked inf");
    ANSWERS(walker, into_wall, OPTIONS(.partial = true), "partial 1.00 0,0 1,0");
    ANSWERS(walker, into_wall, OPTIONS(.within = 1), "found 1.00 0,0 1,0");
    ANSWERS(walker, out_of_wall, NULL, "start_blocked inf");
    ANSWERS(walker, out_of_wall, OPTIONS(.escape = true), "found 2.00 2,0 0,0");
    ANSWERS(walker, out_of_wall, OPTIONS(.snap = 1), "found 1.00 1,0 0,0");
    ANSWERS(walker, ((PathwaveRequest){{0, 0}, {1, 2}}), OPTIONS(.smooth = true), "found 2.24 0,0 1,2");
    ANSWERS(walker, ((PathwaveRequest){{-1, 0}, {0, 0}}), NULL, "out_of_bounds inf");

    PathwaveLayer *layer;
    OK(pathwave_layer_new(map, PROFILE(.weights = (uint8_t[]){2}, .n_weights = 1), &layer));
    ANSWERS(layer, ACROSS, NULL, "found 5.00 0,0 4,0");
    pathwave_layer_free(layer);
    OK(pathwave_layer_new(map, PROFILE(.diagonal = PATHWAVE_DIAGONAL_NEVER), &layer));
    ANSWERS(layer, ACROSS, NULL, "found 10.00 0,0 1,0 1,2 4,2 4,0");
    pathwave_layer_free(layer);
    OK(pathwave_layer_new(map, PROFILE(.unit_size = 2), &layer));
    ANSWERS(layer, ((PathwaveRequest){{0, 0}, {3, 0}}), NULL, "no_path inf");
    pathwave_layer_free(layer);
}

static void matrices_and_fields_are_filled(PathwaveLayer *walker) {
    const PathwaveCell starts[] = {{1, 2}, {2, 0}}, goals[] = {{1, 0}, {2, 2}, {3, 2}};
    double costs[15];
    int8_t directions[15];
    OK(pathwave_cost_matrix(walker, starts, 2, goals, 3, costs, 6));
    EXPECT(!memcmp(costs, (double[]){2, 3, 4, INFINITY, INFINITY, INFINITY}, 6 * sizeof *costs));
    OK(pathwave_field(walker, goals, 1, costs, directions, 15));
    EXPECT(costs[0] == 1 && costs[1] == 0 && costs[2] == INFINITY && costs[13] == 6);
    EXPECT(directions[0] == 0 && directions[1] == 8 && directions[2] == -1 && directions[13] == 2);
}

static void edits_reach_later_requests(PathwaveMap *map, PathwaveLayer *walker) {
    PathwaveLayer *wary;
    PathwavePaths *paths;
    PathwaveTicket *pinned;
    const PathwaveRequest requests[] = {{{0, 0}, {1, 0}}, ACROSS};
    OK(pathwave_overlay_new(walker, &wary));
    OK(pathwave_submit(walker, requests, 2, OPTIONS(.pinned = true), &pinned));
    OK(pathwave_map_edit(map, (PathwaveEdit[]){{{2, 2}, {2, 2}, 0}, {{2, 0}, {2, 0}, 1}}, 2));
    OK(pathwave_ticket_finish(pinned, &paths));
    bool is_cut[2];
    OK(pathwave_paths_cut(walker, paths, is_cut, 2));
    EXPECT(paths->offsets[2] == 8 && !is_cut[0] && is_cut[1]);
    REFUSED(pathwave_paths_cut(wary, paths, is_cut, 2), "another layer");
    REFUSED(pathwave_paths_cut(walker, paths, is_cut, 1), "must have 2 entries, not 1");
    pathwave_paths_free(paths);
    REFUSED(pathwave_ticket_poll(pinned, &paths), "already");
    pathwave_ticket_free(pinned);

    OK(pathwave_overlay_edit(wary, &(PathwaveEdit){{2, 0}, {2, 2}, 10}, 1));
    ANSWERS(wary, ACROSS, NULL, "found 14.00 0,0 4,0");
    OK(pathwave_overlay_edit(wary, &(PathwaveEdit){{2, 0}, {2, 0}, INFINITY}, 1));
    ANSWERS(wary, ACROSS, NULL, "no_path inf");
    ANSWERS(walker, ACROSS, NULL, "found 4.00 0,0 4,0");
    OK(pathwave_overlay_edit(wary, &(PathwaveEdit){{0, 0}, {4, 2}, 0}, 1));
    REFUSED(pathwave_overlay_edit(wary, &(PathwaveEdit){{0, 0}, {5, 2}, 1}, 1), "5");
    REFUSED(pathwave_overlay_edit(wary, &(PathwaveEdit){{0, 0}, {0, 0}, NAN}, 1), "negative");
    REFUSED(pathwave_overlay_edit(walker, NULL, 0), "no overlay");
    REFUSED(pathwave_map_edit(map, (PathwaveEdit[]){{{2, 0}, {2, 0}, 0}, {{9, 0}, {0, 0}, 1}}, 2), "9");
    ANSWERS(wary, ACROSS, NULL, "found 4.00 0,0 4,0");
    OK(pathwave_map_set_moves(map, &(PathwaveCell){2, 0}, 1, PATHWAVE_SIDE_EAST, false));
    ANSWERS(wary, ACROSS, NULL, "no_path inf");
    ANSWERS(wary, ((PathwaveRequest){{4, 0}, {0, 0}}), NULL, "found 4.00 4,0 0,0");
    pathwave_layer_free(wary);
}

static void bad_arguments_are_errors(PathwaveMap *map, PathwaveLayer *walker) {
    PathwaveEngine *no_engine = engine;
    PathwaveMap *no_map = map;
    PathwaveLayer *no_layer = walker;
    PathwavePaths *paths;
    PathwaveTicket *ticket;
    double costs[15];
    int8_t directions[15];
    const PathwaveCell cell = {0, 0};
    PathwaveEngineOptions options = {0};
    REFUSED(pathwave_engine_new(&options, &no_engine), "sizeof");
    options = (PathwaveEngineOptions){.size = sizeof options, .backend = 3};
    REFUSED(pathwave_engine_new(&options, &no_engine), "3 is no PathwaveBackend");
    REFUSED(pathwave_engine_new(NULL, NULL), "out is null");
    REFUSED(pathwave_engine_frame(NULL, 0), "engine is null");
    REFUSED(pathwave_map_new(NULL, 5, 3, YARD, 15, &no_map), "engine is null");
    REFUSED(pathwave_map_new(engine, 5, 3, NULL, 15, &no_map), "terrains is null");
    REFUSED(pathwave_map_new(engine, 5, 4, YARD, 15, &no_map), "must have 20 entries, not 15");
    REFUSED(pathwave_map_new(engine, 65536, 65536, YARD, 0, &no_map), "65536");
    REFUSED(pathwave_map_from_weights(engine, 1, 1, (float[]){-1}, 1, &no_map), "-1");
    REFUSED(pathwave_map_read(engine, NULL, &no_map), "path is null");
    FAILS(pathwave_map_read(engine, "nowhere.map", &no_map), PATHWAVE_RESULT_BAD_FILE, "nowhere.map");
    REFUSED(pathwave_map_size(map, NULL, NULL), "width is null");
    REFUSED(pathwave_map_edit(NULL, NULL, 0), "map is null");
    REFUSED(pathwave_map_edit(map, &(PathwaveEdit){cell, cell, 1.5}, 1), "not 1.5");
    REFUSED(pathwave_map_set_moves(map, &cell, 1, 4, true), "4 is no PathwaveSide");
    REFUSED(pathwave_layer_new(NULL, NULL, &no_layer), "map is null");
    REFUSED(pathwave_layer_new(map, PROFILE(.n_weights = 2), &no_layer), "weights is null");
    REFUSED(pathwave_layer_new(map, PROFILE(.radius = -1), &no_layer), "negative");
    REFUSED(pathwave_overlay_new(NULL, &no_layer), "base is null");
    REFUSED(pathwave_prepare(walker, OPTIONS(.algorithm = PATHWAVE_ALGORITHM_JPS)), "jump point");
    REFUSED(pathwave_find_paths(NULL, &ACROSS, 1, NULL, &paths), "layer is null");
    REFUSED(pathwave_find_paths(walker, NULL, 1, NULL, &paths), "requests is null");
    REFUSED(pathwave_find_paths(walker, &ACROSS, -1, NULL, &paths), "cannot have");
    REFUSED(pathwave_find_paths(walker, &ACROSS, 1, OPTIONS(.algorithm = 99), &paths), "99 is no");
    REFUSED(pathwave_submit(walker, &ACROSS, 1, OPTIONS(.cost_limit = NAN), &ticket), "cost limit");
    REFUSED(pathwave_ticket_poll(NULL, &paths), "ticket is null");
    REFUSED(pathwave_ticket_finish(NULL, &paths), "ticket is null");
    REFUSED(pathwave_paths_cut(walker, NULL, NULL, 0), "paths is null");
    REFUSED(pathwave_cost_matrix(walker, &cell, 1, &cell, 1, costs, 2), "must have 1 entries");
    REFUSED(pathwave_field(walker, &cell, 1, costs, directions, 14), "must have 15 entries");
    REFUSED(pathwave_field(walker, &cell, 1, costs, NULL, 15), "directions is null");
    EXPECT(!no_engine && !no_map && !no_layer && !paths && !ticket);
    pathwave_engine_free(NULL), pathwave_map_free(NULL), pathwave_layer_free(NULL);
    pathwave_ticket_free(NULL), pathwave_paths_free(NULL);

    OK(pathwave_find_paths(walker, NULL, 0, NULL, &paths));
    EXPECT(paths->n_paths == 0 && paths->offsets[0] == 0);
    pathwave_paths_free(paths);
}

static void meshes_give_paths_at_any_angle(void) {
    const PathwavePoint vertices[] = {{0, 0, 0}, {4, 0, 0}, {4, 0, 2}, {0, 0, 2}, {8, 2, 0}, {8, 2, 2}};
    const PathwavePoint box[] = {{5, 0, -1}, {6, 0, -1}, {6, 0, 1.5}, {5, 0, 1.5}};
    const uint32_t indices[] = {0, 1, 2, 3, 1, 4, 5, 2}, sizes[] = {4, 4};
    const PathwaveMeshRequest up = {{1, NAN, 0.5}, {7, NAN, 0.5}};
    PathwaveMesh *mesh;
    PathwaveMeshPaths *paths;
    PathwavePaths *wrong;
    PathwaveTicket *ticket;
    REFUSED(pathwave_mesh_new(engine, vertices, 6, indices, 7, sizes, 2, NULL, &mesh), "must have 8");
    REFUSED(pathwave_mesh_new(engine, vertices, 5, indices, 8, sizes, 2, NULL, &mesh), "polygon 1 names");
    FAILS(pathwave_mesh_read(engine, "nowhere.obj", NULL, &mesh), PATHWAVE_RESULT_BAD_FILE, "nowhere.obj");
    PathwaveMending mending = {0, -1};
    REFUSED(pathwave_mesh_new(engine, vertices, 6, indices, 8, sizes, 2, &mending, &mesh), "weld");
    OK(pathwave_mesh_new(engine, vertices, 6, indices, 8, sizes, 2, NULL, &mesh));
    OK(pathwave_mesh_add_obstacle(mesh, 7, box, 4, -INFINITY, INFINITY));
    OK(pathwave_mesh_prepare(mesh, NULL));
    OK(pathwave_mesh_submit(mesh, &up, 1, NULL, &ticket));
    REFUSED(pathwave_ticket_poll(ticket, &wrong), "ticket of a mesh");
    OK(pathwave_mesh_ticket_finish(ticket, &paths));
    pathwave_ticket_free(ticket);
    EXPECT(paths->offsets[1] == 4 && !memcmp(&paths->points[2], &(PathwavePoint){6, 1, 1.5}, sizeof *box));
    uint32_t first_polygon = 9;
    size_t n_polygons;
    OK(pathwave_mesh_polygons_crossed(mesh, paths, 0, &first_polygon, 1, &n_polygons));
    EXPECT(first_polygon == 0 && n_polygons == 2);
    pathwave_mesh_paths_free(paths);

    PathwaveRayHit hit;
    OK(pathwave_mesh_ray_cast(mesh, up.start, up.goal, &hit));
    EXPECT(hit.is_blocked && hit.point.x == 5 && hit.point.y == 0.5 && hit.normal.x == -1);
    OK(pathwave_mesh_remove_obstacle(mesh, 7));
    REFUSED(pathwave_mesh_remove_obstacle(mesh, 7), "no obstacle 7");
    OK(pathwave_mesh_find_paths(mesh, &up, 1, NULL, &paths));
    EXPECT(paths->lengths[0] == 6);
    pathwave_mesh_paths_free(paths), pathwave_mesh_free(mesh);

    OK(pathwave_mesh_from_outline(engine, vertices, 4, sizes, 1, 0.5, &mesh));
    OK(pathwave_mesh_nearest_point(mesh, vertices[0], &hit.point));
    EXPECT(hit.point.x == 0.5 && isnan(hit.point.y));
    pathwave_mesh_free(mesh);

    PathwaveMap *map;
    PathwaveLayer *layer;
    OK(pathwave_map_new(engine, 5, 3, YARD, sizeof YARD, &map));
    OK(pathwave_layer_new(map, NULL, &layer));
    REFUSED(pathwave_mesh_of_layer(layer, &mesh), "equal weights");
    OK(pathwave_map_edit(map, &(PathwaveEdit){{2, 2}, {2, 2}, 1}, 1));
    OK(pathwave_mesh_of_layer(layer, &mesh));
    pathwave_layer_free(layer), pathwave_map_free(map);
    OK(pathwave_mesh_find_paths(mesh, &(PathwaveMeshRequest){{2, 0, 0}, {3, 0, 0}}, 1, NULL, &paths));
    EXPECT(paths->lengths[0] == 5);
    pathwave_mesh_paths_free(paths), pathwave_mesh_free(mesh);
}

static void hexagons_have_six_neighbours(void) {
    PathwaveMap *squares, *map;
    PathwaveLayer *layer;
    PathwavePaths *paths;
    uint32_t hex;
    OK(pathwave_map_new(engine, 3, 3, (uint8_t[]){1, 1, 1, 1, 1, 1, 1, 1, 1}, 9, &squares));
    REFUSED(pathwave_map_with_hexagons(squares, 0, &map), "no PathwaveHex");
    OK(pathwave_map_with_hexagons(squares, PATHWAVE_HEX_ODD_R, &map));
    OK(pathwave_map_hex(map, &hex));
    EXPECT(hex == PATHWAVE_HEX_ODD_R);
    OK(pathwave_layer_new(map, NULL, &layer));
    const PathwaveCell middle = {1, 1}, near = {2, 2}, far = {0, 2};
    OK(pathwave_map_set_moves_to(map, &middle, &near, 1, false));
    REFUSED(pathwave_map_set_moves_to(map, &middle, &far, 1, false), "shares no side");
    OK(pathwave_find_paths(layer, (PathwaveRequest[]){{middle, near}, {near, middle}, {far, middle}}, 3, NULL, &paths));
    EXPECT(paths->costs[0] == 2 && paths->costs[1] == 1 && paths->costs[2] == 2);
    pathwave_paths_free(paths), pathwave_layer_free(layer), pathwave_map_free(map), pathwave_map_free(squares);

    double x, y;
    int32_t q, r;
    PathwaveCell cell;
    OK(pathwave_hex_centre(hex, middle, &x, &y));
    OK(pathwave_hex_cell_at(hex, x + 0.5, y + 0.8, &cell));
    OK(pathwave_hex_to_axial(hex, cell, &q, &r));
    OK(pathwave_hex_from_axial(hex, q - 1, r, &cell));
    EXPECT(x == 2 && q == 1 && r == 2 && cell.x == 1 && cell.y == 2);
}

static void links_lead_between_floors(void) {
    PathwaveMap *hall, *house;
    PathwaveLayer *walker, *cart;
    PathwavePaths *paths;
    PathwaveCell landing, attic, cell;
    size_t floor;
    bool is_cut;
    OK(pathwave_map_new(engine, 3, 1, (uint8_t[]){1, 1, 1}, 3, &hall));
    REFUSED(pathwave_map_from_floors((const PathwaveMap *[]){hall, NULL}, 2, &house), "null");
    OK(pathwave_map_from_floors((const PathwaveMap *[]){hall, hall}, 2, &house));
    OK(pathwave_map_cell_on(house, 1, (PathwaveCell){2, 0}, &landing));
    OK(pathwave_map_cell_on(house, 1, (PathwaveCell){0, 0}, &attic));
    PathwaveLink stairs = {.id = 7, .from = {2, 0}, .to = landing, .cost = -1, .kind = 1};
    REFUSED(pathwave_map_set_links(house, &stairs, 1), "not negative");
    stairs.cost = 3;
    OK(pathwave_map_set_links(house, &stairs, 1));
    OK(pathwave_layer_new(house, NULL, &walker));
    const PathwaveProfile wheels = {.size = sizeof wheels, .barred_links = &stairs.kind, .n_barred_links = 1};
    OK(pathwave_layer_new(house, &wheels, &cart));

    const PathwaveRequest request = {{0, 0}, attic};
    OK(pathwave_find_paths(cart, &request, 1, NULL, &paths));
    EXPECT(paths->statuses[0] == PATHWAVE_STATUS_NO_PATH && paths->link_offsets[1] == 0);
    pathwave_paths_free(paths);
    OK(pathwave_find_paths(walker, &request, 1, OPTIONS(.every_cell = true), &paths));
    EXPECT(paths->costs[0] == 7 && paths->link_offsets[1] == 1 && paths->links[0].id == 7 && paths->links[0].point == 2);
    OK(pathwave_map_floor_of(house, paths->points[3], &floor, &cell));
    EXPECT(floor == 1 && cell.x == 2 && cell.y == 0);
    OK(pathwave_map_remove_links(house, &stairs.id, 1));
    REFUSED(pathwave_map_remove_links(house, &stairs.id, 1), "no link 7");
    OK(pathwave_paths_cut(walker, paths, &is_cut, 1));
    EXPECT(is_cut);
    pathwave_paths_free(paths), pathwave_layer_free(walker), pathwave_layer_free(cart);
    pathwave_map_free(house), pathwave_map_free(hall);
}

static void routes_follow_the_edits_of_a_graph(void) {
    PathwaveGraph *graph;
    PathwaveRoutes *routes;
    PathwaveTicket *ticket;
    const PathwaveGraphRequest request = {0, 2};
    OK(pathwave_graph_new(engine, 3, (PathwaveArc[]){{0, 1, 4}, {1, 2, 5}, {0, 2, 12}}, 3, &graph));
    OK(pathwave_graph_prepare(graph, NULL));
    OK(pathwave_graph_submit(graph, &request, 1, OPTIONS(.pinned = true), &ticket));
    const PathwaveGraphEdit detour[] = {
        {PATHWAVE_GRAPH_CHANGE_CLOSE_ARC, {1, 2, 0}}, {PATHWAVE_GRAPH_CHANGE_ADD_NODE, {0, 0, 0}},
        {PATHWAVE_GRAPH_CHANGE_SET_ARC, {1, 3, 3}},   {PATHWAVE_GRAPH_CHANGE_SET_ARC, {3, 2, 3}},
        {PATHWAVE_GRAPH_CHANGE_OPEN_ARC, {2, 0, 0}},
    };
    REFUSED(pathwave_graph_edit(graph, detour, 5), "no arc");
    OK(pathwave_graph_edit(graph, detour, 4));
    PathwavePaths *paths;
    REFUSED(pathwave_ticket_finish(ticket, &paths), "of a graph");
    OK(pathwave_graph_ticket_finish(ticket, &routes));
    EXPECT(routes->n_routes == 1 && routes->costs[0] == 9);
    pathwave_routes_free(routes), pathwave_ticket_free(ticket);
    OK(pathwave_graph_find_routes(graph, &request, 1, NULL, &routes));
    EXPECT(routes->costs[0] == 10 && routes->offsets[1] == 4 && routes->nodes[2] == 3);
    pathwave_routes_free(routes), pathwave_graph_free(graph);
}

static void a_crowd_walks_and_is_restored(void) {
    PathwaveMap *map;
    PathwaveLayer *layer;
    PathwaveCrowd *crowd, *restored;
    uint8_t ground[5 * 12], saved[1024];
    memset(ground, 1, sizeof ground);
    OK(pathwave_map_new(engine, 12, 5, ground, sizeof ground, &map));
    OK(pathwave_layer_new(map, NULL, &layer));
    OK(pathwave_crowd_new(layer, NULL, 0, &crowd));
    const PathwaveNewAgent newcomers[] = {{0.5, 2.5, 0.4, 0.15, 0}, {11.5, 2.5, 0.4, 0.15, 0}, {6.5, 0.5, 0.4, 0.15, 7}, {5, 5, 0.4, 0.15, 0}};
    uint64_t ids[4];
    REFUSED(pathwave_crowd_add(crowd, newcomers, 4, ids), "agent 3: the position (5, 5) is outside");
    OK(pathwave_crowd_add(crowd, newcomers, 3, ids));
    OK(pathwave_crowd_send(crowd, ids, 1, &(PathwaveCell){11, 2}));
    OK(pathwave_crowd_send_to_any(crowd, ids + 1, 1, (PathwaveCell[]){{0, 2}, {0, 4}}, 2, 0));
    OK(pathwave_crowd_send_along(crowd, ids + 2, 1, (PathwaveCell[]){{9, 0}, {3, 0}}, 2));
    OK(pathwave_crowd_step(crowd, 30));
    size_t count;
    REFUSED(pathwave_crowd_save(crowd, saved, 8, &count), "room for 8");
    OK(pathwave_crowd_save(crowd, saved, sizeof saved, &count));
    REFUSED(pathwave_crowd_new(layer, saved, count - 1, &restored), "damaged");
    OK(pathwave_crowd_new(layer, saved, count, &restored));
    pathwave_crowd_free(crowd), pathwave_layer_free(layer), pathwave_map_free(map);

    PathwaveAgent agents[3];
    OK(pathwave_crowd_step(restored, 70));
    OK(pathwave_crowd_read(restored, agents, 3, &count));
    EXPECT(count == 3 && agents[0].position[0] == 11.5 && agents[1].position[0] == 0.5 && agents[2].position[0] == 3.5);
    EXPECT(agents[2].id == ids[2] && agents[2].status == PATHWAVE_AGENT_STATUS_ARRIVED);
    PathwaveCell places[2];
    OK(pathwave_crowd_remove(restored, ids + 2, 1));
    REFUSED(pathwave_crowd_send(restored, ids + 2, 1, NULL), "no agent 2");
    OK(pathwave_crowd_send_formation(restored, ids, 2, (PathwaveCell){6, 2}, (PathwaveCell[]){{-1, 0}, {1, 0}}, 2, places));
    EXPECT(places[0].x == 7 && places[1].x == 5);
    pathwave_crowd_free(restored);
}

static void a_ticket_outlives_the_other_handles(void) {
    PathwaveMap *map;
    PathwaveLayer *layer;
    PathwaveTicket *kept, *cancelled;
    PathwavePaths *paths;
    const PathwaveRequest request = {{0, 0}, {2, 0}};
    OK(pathwave_map_from_weights(engine, 3, 1, (float[]){1, 0.25, NAN}, 3, &map));
    OK(pathwave_map_edit(map, &(PathwaveEdit){{2, 0}, {2, 0}, 2.5}, 1));
    OK(pathwave_layer_new(map, NULL, &layer));
    OK(pathwave_submit(layer, &request, 1, NULL, &cancelled));
    OK(pathwave_submit(layer, &request, 1, NULL, &kept));
    pathwave_engine_free(engine), pathwave_map_free(map), pathwave_layer_free(layer);
    pathwave_ticket_free(cancelled);
    OK(pathwave_ticket_finish(kept, &paths));
    pathwave_ticket_free(kept);
    EXPECT(fabs(paths->costs[0] - 2.75) < 0.003 && *paths->device);
    pathwave_paths_free(paths);
}

int main(int argc, char **argv) {
    EXPECT(argc == 2 && pathwave_abi_version() == PATHWAVE_ABI_VERSION);
    OK(pathwave_engine_new(&(PathwaveEngineOptions){.size = sizeof(PathwaveEngineOptions), .backend = atoi(argv[1])}, &engine));
    PathwaveMap *map;
    PathwaveLayer *walker;
    uint32_t width, height;
    OK(pathwave_map_new(engine, 5, 3, YARD, sizeof YARD, &map));
    OK(pathwave_map_size(map, &width, &height));
    EXPECT(width == 5 && height == 3);
    OK(pathwave_layer_new(map, NULL, &walker));
    OK(pathwave_prepare(walker, NULL));
    options_and_profiles_apply(map, walker);
    matrices_and_fields_are_filled(walker);
    bad_arguments_are_errors(map, walker);
    edits_reach_later_requests(map, walker);
    pathwave_layer_free(walker);
    pathwave_map_free(map);
    threads_get_the_golden_hash();
    meshes_give_paths_at_any_angle();
    hexagons_have_six_neighbours();
    links_lead_between_floors();
    routes_follow_the_edits_of_a_graph();
    a_crowd_walks_and_is_restored();
    a_ticket_outlives_the_other_handles();
}
