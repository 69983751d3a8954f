// Pathwave: batch pathfinding on any GPU. The manual is docs/c.md.
// Generated from bindings/c/src by `cargo xtask c`. MIT or Apache-2.0, at your option.
//
// Ownership
//   What a call puts in `out` is yours, until you give it to its `_free`. After a result other
//   than OK, `out` holds null. Handles keep what they rest on alive, so free them in any order.
//   Freeing null does nothing. The arrays, strings and settings that you pass stay yours, and are
//   not used once the call has returned.
//
// Pointers
//   Null is an error, except for settings and for an array of length 0. An array must be as long as
//   you say, and one that is written must overlap no other argument. A string ends in a zero.
//
// Settings
//   Zero a struct, set its `size` to its `sizeof`, and set the fields that you need. Each field's
//   zero is its default. The size lets later releases add fields, and still take your struct.
//
// Threads
//   Every call is thread-safe, on any handles, with two exceptions: one thread at a time uses a
//   ticket, and nothing may use a handle while it is freed. Unless a call says that it does not
//   block, it waits for the searches that are running, about 12 ms of them, and for all pinned
//   tickets. It then goes ahead of the other tickets, whatever the frame budget.
//   Freeing blocks only for the last of an engine's handles. An engine does not survive a fork.

#ifndef PATHWAVE_H
#define PATHWAVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// It changes only if a program that was built against an older header would no longer work.
#define PATHWAVE_ABI_VERSION 1

// How a call ended. After any but `OK`, `pathwave_last_error` says more.
enum PathwaveResult
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The call did its work. A request without a path is no error: it has a `PathwaveStatus`.
  PATHWAVE_RESULT_OK = 0,
  // The ticket's answer is not there yet.
  PATHWAVE_RESULT_PENDING = 1,
  // A null pointer, a wrong length, or a value that is out of range. Nothing was changed.
  PATHWAVE_RESULT_INVALID_ARGUMENT = 2,
  // A file could not be opened or understood.
  PATHWAVE_RESULT_BAD_FILE = 3,
  // A memory budget is too small, or the GPU's memory is spent.
  PATHWAVE_RESULT_OUT_OF_MEMORY = 4,
  // A GPU was asked for, and there is none or it has failed.
  PATHWAVE_RESULT_GPU_FAILED = 5,
  // Too many requests or edits are waiting. Try again later.
  PATHWAVE_RESULT_QUEUE_FULL = 6,
  // A fault in Pathwave, or threads could not be started. Free the engine's handles.
  PATHWAVE_RESULT_INTERNAL = 7,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PathwaveResult PathwaveResult;
#else
typedef uint32_t PathwaveResult;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an agent is doing.
enum PathwaveAgentStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It has no destination.
  PATHWAVE_AGENT_STATUS_IDLE = 0,
  // It is on its way.
  PATHWAVE_AGENT_STATUS_MOVING = 1,
  // It is at rest at its goal, or against others who are.
  PATHWAVE_AGENT_STATUS_ARRIVED = 2,
  // It goes on trying, but has long made no headway.
  PATHWAVE_AGENT_STATUS_STUCK = 3,
  // Its destination cannot be reached, until the map changes.
  PATHWAVE_AGENT_STATUS_NO_PATH = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PathwaveAgentStatus PathwaveAgentStatus;
#else
typedef uint32_t PathwaveAgentStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How paths are found. All but `HPA` give the same, optimal path.
enum PathwaveAlgorithm
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Whichever exact one is fastest.
  PATHWAVE_ALGORITHM_AUTO = 0,
  // A*, without an index.
  PATHWAVE_ALGORITHM_ASTAR = 1,
  // Dijkstra's.
  PATHWAVE_ALGORITHM_DIJKSTRA = 2,
  // A* with landmarks.
  PATHWAVE_ALGORITHM_LANDMARKS = 3,
  // Jump point search, for equal weights.
  PATHWAVE_ALGORITHM_JPS = 4,
  // Distance labels, for equal weights.
  PATHWAVE_ALGORITHM_LABELS = 5,
  // One field for each goal.
  PATHWAVE_ALGORITHM_FIELD = 6,
  // HPA*, whose paths are near optimal.
  PATHWAVE_ALGORITHM_HPA = 7,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PathwaveAlgorithm PathwaveAlgorithm;
#else
typedef uint32_t PathwaveAlgorithm;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Where searches run. The answers are the same everywhere.
enum PathwaveBackend
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Whichever is faster for each batch, and the CPU if there is no GPU.
  PATHWAVE_BACKEND_AUTO = 0,
  // The GPU, or an error.
  PATHWAVE_BACKEND_GPU = 1,
  // No GPU's driver is loaded.
  PATHWAVE_BACKEND_CPU = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PathwaveBackend PathwaveBackend;
#else
typedef uint32_t PathwaveBackend;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// When a diagonal step is allowed, judged by the two cells beside it.
enum PathwaveDiagonal
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // No corner is cut.
  PATHWAVE_DIAGONAL_BOTH_FREE = 0,
  // Corners are cut, but no gap between two is passed.
  PATHWAVE_DIAGONAL_ONE_FREE = 1,
  // Whatever is beside it.
  PATHWAVE_DIAGONAL_ALWAYS = 2,
  // There are four directions.
  PATHWAVE_DIAGONAL_NEVER = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PathwaveDiagonal PathwaveDiagonal;
#else
typedef uint32_t PathwaveDiagonal;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a `PathwaveGraphEdit` does.
enum PathwaveGraphChange
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Gives the arc its weight, and adds it if it is not there. One that is closed stays so.
  PATHWAVE_GRAPH_CHANGE_SET_ARC = 0,
  // Keeps routes off the arc, which keeps its weight.
  PATHWAVE_GRAPH_CHANGE_CLOSE_ARC = 1,
  // Opens the arc again.
  PATHWAVE_GRAPH_CHANGE_OPEN_ARC = 2,
  // Removes the arc.
  PATHWAVE_GRAPH_CHANGE_REMOVE_ARC = 3,
  // Adds a node, whose number is that of the nodes before it.
  PATHWAVE_GRAPH_CHANGE_ADD_NODE = 4,
  // Removes the node `arc.from` and its arcs. The others keep their numbers.
  PATHWAVE_GRAPH_CHANGE_REMOVE_NODE = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PathwaveGraphChange PathwaveGraphChange;
#else
typedef uint32_t PathwaveGraphChange;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How hexagons lie in offset coordinates.
enum PathwaveHex
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Pointed tops, with the odd rows shifted to the right.
  PATHWAVE_HEX_ODD_R = 1,
  // Pointed tops, with the even rows shifted to the right.
  PATHWAVE_HEX_EVEN_R = 2,
  // Flat tops, with the odd columns shifted down.
  PATHWAVE_HEX_ODD_Q = 3,
  // Flat tops, with the even columns shifted down.
  PATHWAVE_HEX_EVEN_Q = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PathwaveHex PathwaveHex;
#else
typedef uint32_t PathwaveHex;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A side of a cell.
enum PathwaveSide
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Towards a greater `x`.
  PATHWAVE_SIDE_EAST = 0,
  // Towards a greater `y`.
  PATHWAVE_SIDE_SOUTH = 1,
  // Towards a lesser `x`.
  PATHWAVE_SIDE_WEST = 2,
  // Towards a lesser `y`.
  PATHWAVE_SIDE_NORTH = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PathwaveSide PathwaveSide;
#else
typedef uint32_t PathwaveSide;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a request ended. Only `FOUND` and `PARTIAL` come with a path.
enum PathwaveStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint8_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The path leads to the goal.
  PATHWAVE_STATUS_FOUND = 0,
  // It leads to the reachable cell that is nearest to the goal.
  PATHWAVE_STATUS_PARTIAL = 1,
  // The goal cannot be reached.
  PATHWAVE_STATUS_NO_PATH = 2,
  // The start or the goal is off the map.
  PATHWAVE_STATUS_OUT_OF_BOUNDS = 3,
  // The unit does not fit on the start.
  PATHWAVE_STATUS_START_BLOCKED = 4,
  // The unit does not fit on the goal.
  PATHWAVE_STATUS_GOAL_BLOCKED = 5,
  // Every path costs more than `cost_limit`.
  PATHWAVE_STATUS_OVER_LIMIT = 6,
  // No path has an integer cost that fits 32 bits.
  PATHWAVE_STATUS_COST_OVERFLOW = 7,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum PathwaveStatus PathwaveStatus;
#else
typedef uint8_t PathwaveStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Agents that walk to their goals on a layer, follow its edits, and keep apart. docs/crowds.md has the rules.
typedef struct PathwaveCrowd PathwaveCrowd;

// The threads, the GPU and the memory budgets that some maps share.
typedef struct PathwaveEngine PathwaveEngine;

// A directed graph in an engine. Its nodes count from 0.
typedef struct PathwaveGraph PathwaveGraph;

// A map as one kind of unit sees it. Keep it, since it holds that unit's indexes.
typedef struct PathwaveLayer PathwaveLayer;

// A grid of terrains or of weights, in an engine.
typedef struct PathwaveMap PathwaveMap;

// The ground where a unit's centre may be, in an engine. Paths on it take any angle.
typedef struct PathwaveMesh PathwaveMesh;

// What the pointers of a `PathwaveMeshPaths` lead into.
typedef struct PathwaveMeshStorage PathwaveMeshStorage;

// What the pointers of a `PathwaveRoutes` lead into.
typedef struct PathwaveRouteStorage PathwaveRouteStorage;

// What the pointers of a `PathwavePaths` lead into.
typedef struct PathwaveStorage PathwaveStorage;

// A batch that is being answered. It gives its paths or its error once.
typedef struct PathwaveTicket PathwaveTicket;

// A position: `x` to the right and `y` down, from 0.
typedef struct PathwaveCell {
  // The column.
  int32_t x;
  // The row.
  int32_t y;
} PathwaveCell;

// An agent that is yet to be added. Lengths are in cells.
typedef struct PathwaveNewAgent {
  // The column of its centre. That of the cell (0, 0) is at (0.5, 0.5).
  double x;
  // The row.
  double y;
  // From 1/32 to 8.
  double radius;
  // For one step on ground of weight 1: at most 16, and at most 32 radii.
  double speed;
  // Each gives way in proportion to the other's. The default is 100.
  uint16_t mass;
} PathwaveNewAgent;

// An agent as it is now.
typedef struct PathwaveAgent {
  // Which it is.
  uint64_t id;
  // The x and y of its centre.
  double position[2];
  // In cells a step.
  double velocity[2];
  // What it is doing.
  PathwaveAgentStatus status;
} PathwaveAgent;

// Settings for `pathwave_engine_new`.
typedef struct PathwaveEngineOptions {
  // `sizeof(PathwaveEngineOptions)`.
  size_t size;
  // A `PathwaveBackend`.
  uint32_t backend;
  // The index of the GPU, in the order of the command `pathwave devices`.
  uint32_t gpu;
  // Up to 1,024. The default is one for each core.
  uint32_t threads;
  // The most bytes of GPU memory. The default is 256 MiB.
  uint64_t gpu_memory;
  // The most bytes for indexes in the host's memory. The default is 1 GiB.
  uint64_t host_memory;
} PathwaveEngineOptions;

// A one-way connection.
typedef struct PathwaveArc {
  // The node that it leaves.
  uint32_t from;
  // The node that it enters.
  uint32_t to;
  // What it costs. It may be 0.
  uint32_t weight;
} PathwaveArc;

// A change to a graph.
typedef struct PathwaveGraphEdit {
  // A `PathwaveGraphChange`.
  uint32_t change;
  // What it is made to.
  struct PathwaveArc arc;
} PathwaveGraphEdit;

// One kind of unit. Distances are in cells.
typedef struct PathwaveProfile {
  // `sizeof(PathwaveProfile)`.
  size_t size;
  // The weight of each terrain from 0 on, where 0 blocks. Further terrains keep their weights.
  const uint8_t *weights;
  // Up to 256.
  size_t n_weights;
  // A `PathwaveDiagonal`.
  uint32_t diagonal;
  // The unit covers a square of so many cells a side. The default is 1.
  uint32_t unit_size;
  // Or it is round, with this radius.
  double radius;
  // Weights rise within this distance of a wall, as in Nav2.
  double inflation_radius;
  // How fast that rise decays, for each cell.
  double inflation_scaling;
  // The kinds of link that the unit may not take.
  const uint8_t *barred_links;
  // Their number.
  size_t n_barred_links;
} PathwaveProfile;

// A value for each cell of a rectangle.
typedef struct PathwaveEdit {
  // A corner.
  struct PathwaveCell first;
  // The opposite corner, which is included. For one cell it equals `first`.
  struct PathwaveCell last;
  // The terrain or the weight.
  double value;
} PathwaveEdit;

// A one-way move between any two cells. A unit can take it if it fits at both ends.
typedef struct PathwaveLink {
  // Its number, which is yours to choose, below 2^22. Of two equally good links a path takes the lower.
  uint32_t id;
  // Where it begins.
  struct PathwaveCell from;
  // Where it ends.
  struct PathwaveCell to;
  // All that the move costs, in cells times weight. It may be 0.
  double cost;
  // A profile can bar a unit from some kinds.
  uint8_t kind;
} PathwaveLink;

// A position for an any-angle path. On a grid, `z` counts rows, and 3.5 is the middle of column or row 3.
typedef struct PathwavePoint {
  // The first coordinate of the plan.
  double x;
  // The height, which picks the nearest floor. NaN stands for none, and picks the lowest.
  double y;
  // The second coordinate of the plan.
  double z;
} PathwavePoint;

// How the polygons of a mesh are mended. NULL, or a field of 0, stands for the default.
typedef struct PathwaveMending {
  // Polygons that meet in the plan adjoin if their heights differ by at most this.
  double climb;
  // Vertices that are this near each other or an edge meet, as a file with few decimals needs.
  double weld;
} PathwaveMending;

// How far a straight line gets.
typedef struct PathwaveRayHit {
  // Whether a wall is in the way.
  bool is_blocked;
  // The share of the way that is clear, from 0 to 1.
  double share;
  // Where it ends.
  struct PathwavePoint point;
  // That of the wall, towards the free space. Zero without a wall, or if the line begins off the mesh.
  struct PathwavePoint normal;
} PathwaveRayHit;

// Settings for a batch. Distances are in cells.
typedef struct PathwaveOptions {
  // `sizeof(PathwaveOptions)`.
  size_t size;
  // A `PathwaveAlgorithm`.
  uint32_t algorithm;
  // Keep only so many turning points of each path, the start included. The default is all.
  uint32_t max_points;
  // Tickets with a higher priority are searched first.
  int32_t priority;
  // Give every cell of each path, instead of its turning points.
  bool every_cell;
  // Straighten the paths to any angle.
  bool smooth;
  // If the goal cannot be reached, go as near as can be.
  bool partial;
  // Let a unit that starts in a wall step out of it.
  bool escape;
  // Answer a ticket on the map exactly as it is at submission, as a lockstep game needs.
  bool pinned;
  // Every cell within this distance of the goal is a goal.
  double within;
  // An end where the unit does not fit moves by up to this distance to where it does.
  double snap;
  // A costlier path is not searched for. The default is no limit.
  double cost_limit;
} PathwaveOptions;

// Asks for the shortest path at any angle.
typedef struct PathwaveMeshRequest {
  // Where the unit stands.
  struct PathwavePoint start;
  // Where it wants to be.
  struct PathwavePoint goal;
} PathwaveMeshRequest;

// Like `PathwavePaths`, on a mesh. It lasts until `pathwave_mesh_paths_free`.
typedef struct PathwaveMeshPaths {
  // For the library.
  struct PathwaveMeshStorage *storage;
  // The length of the next three arrays.
  size_t n_paths;
  // A `PathwaveStatus` for each.
  const uint8_t *statuses;
  // In the plan, or `INFINITY` without a path.
  const double *lengths;
  // False where `max_points` has cut a path short.
  const bool *is_whole;
  // `n_paths + 1` of them: path `i` has the points from `offsets[i]` to before `offsets[i + 1]`.
  const size_t *offsets;
  // Of each path the start, each true turn, and the end.
  const struct PathwavePoint *points;
} PathwaveMeshPaths;

// A link that a path takes.
typedef struct PathwaveTakenLink {
  // It leads from the path's point of this index, counted from the path's first, to the next.
  uint32_t point;
  // Its number on the map.
  uint32_t id;
} PathwaveTakenLink;

// The answers to a batch, in the order of its requests. It is read-only, and owns its arrays.
//
// It needs no other handle, and lasts until `pathwave_paths_free`. Later releases may add fields.
typedef struct PathwavePaths {
  // For the library.
  struct PathwaveStorage *storage;
  // The length of the next four arrays.
  size_t n_paths;
  // A `PathwaveStatus` for each.
  const uint8_t *statuses;
  // In cells times weight, or `INFINITY` without a path.
  const double *costs;
  // The costs as the engine sums them, or `UINT32_MAX`. Lockstep games compare these.
  const uint32_t *integer_costs;
  // False where `max_points` has cut a path short.
  const bool *is_whole;
  // `n_paths + 1` of them: path `i` has the points from `offsets[i]` to before `offsets[i + 1]`.
  const size_t *offsets;
  // Of each path the start, each cell where it turns, and the end.
  const struct PathwaveCell *points;
  // The name of what answered most of the requests.
  const char *device;
  // Like `offsets`, for `links`.
  const size_t *link_offsets;
  // Those that each path takes, in order. Both ends of each are among its points.
  const struct PathwaveTakenLink *links;
} PathwavePaths;

// Asks for the cheapest path. A cell that is off the map or blocked gives a status, not an error.
typedef struct PathwaveRequest {
  // Where the unit stands.
  struct PathwaveCell start;
  // Where it wants to be.
  struct PathwaveCell goal;
} PathwaveRequest;

// Asks for the cheapest route between two nodes.
typedef struct PathwaveGraphRequest {
  // Where it begins.
  uint32_t start;
  // Where it ends.
  uint32_t goal;
} PathwaveGraphRequest;

// Like `PathwavePaths`, on a graph. It lasts until `pathwave_routes_free`.
typedef struct PathwaveRoutes {
  // For the library.
  struct PathwaveRouteStorage *storage;
  // The length of the next three arrays.
  size_t n_routes;
  // A `PathwaveStatus` for each.
  const uint8_t *statuses;
  // The sum of the weights, or `UINT32_MAX` without a route.
  const uint32_t *costs;
  // False where `max_points` has cut a route short.
  const bool *is_whole;
  // `n_routes + 1` of them: route `i` has the nodes from `offsets[i]` to before `offsets[i + 1]`.
  const size_t *offsets;
  // Of each route all, from the start to the goal.
  const uint32_t *nodes;
} PathwaveRoutes;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The `PATHWAVE_ABI_VERSION` of the library that is loaded.
uint32_t pathwave_abi_version(void);

// Fills `costs` with a row for each start and a column for each goal.
//
// `INFINITY` means that there is no path, or none whose integer cost fits 32 bits.
PathwaveResult pathwave_cost_matrix(const struct PathwaveLayer *layer,
                                    const struct PathwaveCell *starts,
                                    size_t n_starts,
                                    const struct PathwaveCell *goals,
                                    size_t n_goals,
                                    double *costs,
                                    size_t n_costs);

// Fills two arrays of `width * height` entries, row by row, with a flow field to the cheapest goal.
//
// `costs` has `INFINITY` where no goal is reached. `directions` has the next move: 0 to 7 for E, S,
// W, N, SE, SW, NW and NE, 8 at a goal, 9 for a link, and -1 where none is reached. The path from a cell tells
// which link.
PathwaveResult pathwave_field(const struct PathwaveLayer *layer,
                              const struct PathwaveCell *goals,
                              size_t n_goals,
                              double *costs,
                              int8_t *directions,
                              size_t n_cells);

// Makes a crowd on `layer`: from the bytes of `pathwave_crowd_save`, or if that is null an empty one.
PathwaveResult pathwave_crowd_new(const struct PathwaveLayer *layer,
                                  const uint8_t *saved,
                                  size_t n_bytes,
                                  struct PathwaveCrowd **out);

// Adds agents without destinations, and writes an id for each. No later agent gets the same.
PathwaveResult pathwave_crowd_add(const struct PathwaveCrowd *crowd,
                                  const struct PathwaveNewAgent *agents,
                                  size_t n_agents,
                                  uint64_t *ids);

// Removes agents. The ids of the others stay valid.
PathwaveResult pathwave_crowd_remove(const struct PathwaveCrowd *crowd,
                                     const uint64_t *ids,
                                     size_t n_agents);

// Sends each agent to its goal. If `goals` is null, they stay where they are.
PathwaveResult pathwave_crowd_send(const struct PathwaveCrowd *crowd,
                                   const uint64_t *ids,
                                   size_t n_agents,
                                   const struct PathwaveCell *goals);

// Sends all of them past each of `points` in turn.
PathwaveResult pathwave_crowd_send_along(const struct PathwaveCrowd *crowd,
                                         const uint64_t *ids,
                                         size_t n_agents,
                                         const struct PathwaveCell *points,
                                         size_t n_points);

// Sends them along one field, each to the cheapest cell that is `within` a distance of any of `goals`.
PathwaveResult pathwave_crowd_send_to_any(const struct PathwaveCrowd *crowd,
                                          const uint64_t *ids,
                                          size_t n_agents,
                                          const struct PathwaveCell *goals,
                                          size_t n_goals,
                                          double within);

// Sends each to a place of its own around `centre`, and writes those. The `offsets` from it are taken first, where
// there is room.
PathwaveResult pathwave_crowd_send_formation(const struct PathwaveCrowd *crowd,
                                             const uint64_t *ids,
                                             size_t n_agents,
                                             struct PathwaveCell centre,
                                             const struct PathwaveCell *offsets,
                                             size_t n_offsets,
                                             struct PathwaveCell *places);

// Takes `n_steps`, on the map with all edits so far.
PathwaveResult pathwave_crowd_step(const struct PathwaveCrowd *crowd, uint32_t n_steps);

// Writes the agents, and their number to `count`. With a `capacity` of 0 it writes only that.
PathwaveResult pathwave_crowd_read(const struct PathwaveCrowd *crowd,
                                   struct PathwaveAgent *agents,
                                   size_t capacity,
                                   size_t *count);

// Writes all of the crowd but its map, and the number of those bytes to `count`. With a `capacity` of 0 it writes
// only that.
PathwaveResult pathwave_crowd_save(const struct PathwaveCrowd *crowd,
                                   uint8_t *bytes,
                                   size_t capacity,
                                   size_t *count);

// Frees it, on the GPU too.
void pathwave_crowd_free(struct PathwaveCrowd *crowd);

// Starts an engine. `options` may be null.
PathwaveResult pathwave_engine_new(const struct PathwaveEngineOptions *options,
                                   struct PathwaveEngine **out);

// Begins a frame, in which tickets may use the GPU for about `microseconds`, or with 0 at will.
//
// Until it is first called there is no limit. After that their GPU work waits for frames, so call it
// in each. The CPU's work is not limited. It does not block.
PathwaveResult pathwave_engine_frame(const struct PathwaveEngine *engine,
                                     uint32_t microseconds);

// The engine stops once its maps, layers and tickets are freed too. The last to go waits for that.
void pathwave_engine_free(struct PathwaveEngine *engine);

// Why the last call on this thread that was not `OK` ended so, in UTF-8. It is never null.
//
// The library owns the text, which lasts until the next such call on this thread.
const char *pathwave_last_error(void);

// A graph of `n_nodes` nodes. Of parallel arcs it keeps the cheapest.
PathwaveResult pathwave_graph_new(const struct PathwaveEngine *engine,
                                  uint32_t n_nodes,
                                  const struct PathwaveArc *arcs,
                                  size_t n_arcs,
                                  struct PathwaveGraph **out);

// Like `pathwave_map_edit`, for a graph. It does not wait for the engine.
//
// An edit other than a new weight takes a pass over the whole graph, so make many in one call.
PathwaveResult pathwave_graph_edit(const struct PathwaveGraph *graph,
                                   const struct PathwaveGraphEdit *edits,
                                   size_t n_edits);

// The graph leaves its engine once its tickets are freed too.
void pathwave_graph_free(struct PathwaveGraph *graph);

// A copy of `map` as it is now, whose cells are hexagons that lie as a `PathwaveHex` says.
//
// A step to any of the six neighbours costs the weight that it enters.
PathwaveResult pathwave_map_with_hexagons(const struct PathwaveMap *map,
                                          uint32_t hex,
                                          struct PathwaveMap **out);

// The `PathwaveHex` of `map`, or 0 for squares. It does not block.
PathwaveResult pathwave_map_hex(const struct PathwaveMap *map, uint32_t *hex);

// The centre of `cell`, from the top left corner of the box round the map. Neighbours are 1 apart.
PathwaveResult pathwave_hex_centre(uint32_t hex, struct PathwaveCell cell, double *x, double *y);

// The cell that holds such a point.
PathwaveResult pathwave_hex_cell_at(uint32_t hex, double x, double y, struct PathwaveCell *cell);

// The axial coordinates of `cell`.
PathwaveResult pathwave_hex_to_axial(uint32_t hex,
                                     struct PathwaveCell cell,
                                     int32_t *q,
                                     int32_t *r);

// The cell that has these axial coordinates.
PathwaveResult pathwave_hex_from_axial(uint32_t hex,
                                       int32_t q,
                                       int32_t r,
                                       struct PathwaveCell *cell);

// Compiles `map` for one kind of unit. `profile` may be null.
PathwaveResult pathwave_layer_new(const struct PathwaveMap *map,
                                  const struct PathwaveProfile *profile,
                                  struct PathwaveLayer **out);

// A layer that is like `base` until it is edited, and follows the map's edits: one player's view.
//
// It shares the indexes of its base, which must not be an overlay itself.
PathwaveResult pathwave_overlay_new(const struct PathwaveLayer *base, struct PathwaveLayer **out);

// Adds each value to the weights of its rectangle, in one overlay. `INFINITY` blocks, and 0 removes
// all that was added or blocked there. Otherwise it is like `pathwave_map_edit`.
PathwaveResult pathwave_overlay_edit(const struct PathwaveLayer *overlay,
                                     const struct PathwaveEdit *edits,
                                     size_t n_edits);

// The layer leaves its engine once its tickets and overlays are freed too.
void pathwave_layer_free(struct PathwaveLayer *layer);

// Adds each link, or replaces the one that has its id, like an edit.
PathwaveResult pathwave_map_set_links(const struct PathwaveMap *map,
                                      const struct PathwaveLink *links,
                                      size_t n_links);

// Removes the links that have these ids, like an edit.
PathwaveResult pathwave_map_remove_links(const struct PathwaveMap *map,
                                         const uint32_t *ids,
                                         size_t n_ids);

// One map that has a copy of each of `floors`, in the engine of the first. Only links lead between them.
//
// They lie side by side, and `pathwave_map_cell_on` gives their cells.
PathwaveResult pathwave_map_from_floors(const struct PathwaveMap *const *floors,
                                        size_t n_floors,
                                        struct PathwaveMap **out);

// The cell of `map` that is `cell` of `floor`. If there is none, it is one far off the map. It does not block.
PathwaveResult pathwave_map_cell_on(const struct PathwaveMap *map,
                                    size_t floor,
                                    struct PathwaveCell cell,
                                    struct PathwaveCell *out);

// The floor that `cell` is on, and which of its cells it is. It fails if there is none, and does not block.
PathwaveResult pathwave_map_floor_of(const struct PathwaveMap *map,
                                     struct PathwaveCell cell,
                                     size_t *floor,
                                     struct PathwaveCell *out);

// A map of `width * height` terrains, row by row from the top.
//
// Unless a profile says otherwise, a terrain's number is its weight, and 0 is a wall. A step costs
// its length times the weight of the cell that it enters.
PathwaveResult pathwave_map_new(const struct PathwaveEngine *engine,
                                uint32_t width,
                                uint32_t height,
                                const uint8_t *terrains,
                                size_t n_terrains,
                                struct PathwaveMap **out);

// A map of any positive weights, in which 0, infinity and NaN are walls.
//
// Costs are rounded, as a rule by under 0.1%. Edits and overlays have room beyond these weights.
PathwaveResult pathwave_map_from_weights(const struct PathwaveEngine *engine,
                                         uint32_t width,
                                         uint32_t height,
                                         const float *weights,
                                         size_t n_weights,
                                         struct PathwaveMap **out);

// Reads a map in any format that the command takes. `path` is UTF-8.
//
// Its cells become weights, as the format means them, so 0 is a wall there too.
PathwaveResult pathwave_map_read(const struct PathwaveEngine *engine,
                                 const char *path,
                                 struct PathwaveMap **out);

// The numbers of columns and of rows. It does not block.
PathwaveResult pathwave_map_size(const struct PathwaveMap *map, uint32_t *width, uint32_t *height);

// Sets the terrains or the weights of rectangles, in order: all of them, or after an error none.
//
// It does not block. Every later call sees the change, in all layers of the map. It takes up to 2^22 edits.
PathwaveResult pathwave_map_edit(const struct PathwaveMap *map,
                                 const struct PathwaveEdit *edits,
                                 size_t n_edits);

// Closes or opens the move out of each of `cells` through a `PathwaveSide`, like an edit.
//
// The move back stays as it is, so a thin wall takes two calls.
PathwaveResult pathwave_map_set_moves(const struct PathwaveMap *map,
                                      const struct PathwaveCell *cells,
                                      size_t n_cells,
                                      uint32_t side,
                                      bool is_open);

// The same, for the move from each of `cells` to the one of `neighbours` that has its index.
//
// The two must share a side. This can name all six moves of a hexagon.
PathwaveResult pathwave_map_set_moves_to(const struct PathwaveMap *map,
                                         const struct PathwaveCell *cells,
                                         const struct PathwaveCell *neighbours,
                                         size_t n_cells,
                                         bool is_open);

// The map leaves its engine once its layers are freed too.
void pathwave_map_free(struct PathwaveMap *map);

// A mesh of polygons. Each takes as many of `indices` in turn as `sizes` says, and those count from 0.
//
// Repeated vertices are welded, and polygons may be wound either way. An error names its polygon.
PathwaveResult pathwave_mesh_new(const struct PathwaveEngine *engine,
                                 const struct PathwavePoint *vertices,
                                 size_t n_vertices,
                                 const uint32_t *indices,
                                 size_t n_indices,
                                 const uint32_t *sizes,
                                 size_t n_polygons,
                                 const struct PathwaveMending *mending,
                                 struct PathwaveMesh **out);

// The ground inside the first of some polygons and outside the others, for a round unit of `radius`.
//
// Each takes as many of `points` in turn as `sizes` says. Their heights are passed over.
PathwaveResult pathwave_mesh_from_outline(const struct PathwaveEngine *engine,
                                          const struct PathwavePoint *points,
                                          size_t n_points,
                                          const uint32_t *sizes,
                                          size_t n_polygons,
                                          double radius,
                                          struct PathwaveMesh **out);

// Reads Polyanya's `.mesh`, or an `.obj` in which y is up. `path` is UTF-8.
PathwaveResult pathwave_mesh_read(const struct PathwaveEngine *engine,
                                  const char *path,
                                  const struct PathwaveMending *mending,
                                  struct PathwaveMesh **out);

// The cells where the unit of `layer` fits, which must have equal weights. It follows their edits.
PathwaveResult pathwave_mesh_of_layer(const struct PathwaveLayer *layer, struct PathwaveMesh **out);

// Blocks the floors from `bottom` to `top` inside `outline`, in the place of any obstacle of this `id`.
//
// Every later call sees it. It takes time for the whole mesh, but does not wait for the engine.
PathwaveResult pathwave_mesh_add_obstacle(const struct PathwaveMesh *mesh,
                                          uint64_t id,
                                          const struct PathwavePoint *outline,
                                          size_t n_points,
                                          double bottom,
                                          double top);

// Takes it away again, likewise.
PathwaveResult pathwave_mesh_remove_obstacle(const struct PathwaveMesh *mesh, uint64_t id);

// The point of the mesh that is nearest to `point`. It blocks only for the mesh of a layer.
PathwaveResult pathwave_mesh_nearest_point(const struct PathwaveMesh *mesh,
                                           struct PathwavePoint point,
                                           struct PathwavePoint *nearest);

// Goes straight from `from` towards `to` along the floor. It blocks only for the mesh of a layer.
PathwaveResult pathwave_mesh_ray_cast(const struct PathwaveMesh *mesh,
                                      struct PathwavePoint from,
                                      struct PathwavePoint to,
                                      struct PathwaveRayHit *hit);

// The mesh leaves its engine once its tickets are freed too.
void pathwave_mesh_free(struct PathwaveMesh *mesh);

// Like `pathwave_prepare`, for a mesh.
PathwaveResult pathwave_mesh_prepare(const struct PathwaveMesh *mesh,
                                     const struct PathwaveOptions *options);

// Like `pathwave_find_paths`, on a mesh. Distances are in its own units.
PathwaveResult pathwave_mesh_find_paths(const struct PathwaveMesh *mesh,
                                        const struct PathwaveMeshRequest *requests,
                                        size_t n_requests,
                                        const struct PathwaveOptions *options,
                                        struct PathwaveMeshPaths **out);

// Like `pathwave_submit`, on a mesh. It does not block.
PathwaveResult pathwave_mesh_submit(const struct PathwaveMesh *mesh,
                                    const struct PathwaveMeshRequest *requests,
                                    size_t n_requests,
                                    const struct PathwaveOptions *options,
                                    struct PathwaveTicket **out);

// Like `pathwave_ticket_poll`, for a ticket of a mesh. It does not block.
PathwaveResult pathwave_mesh_ticket_poll(struct PathwaveTicket *ticket,
                                         struct PathwaveMeshPaths **out);

// Like `pathwave_ticket_finish`, for a ticket of a mesh.
PathwaveResult pathwave_mesh_ticket_finish(struct PathwaveTicket *ticket,
                                           struct PathwaveMeshPaths **out);

// The polygons that the path at `index` goes through, in order. It blocks only for the mesh of a layer.
//
// `count` gets their number, and `polygons` the first `capacity` of them.
PathwaveResult pathwave_mesh_polygons_crossed(const struct PathwaveMesh *mesh,
                                              const struct PathwaveMeshPaths *paths,
                                              size_t index,
                                              uint32_t *polygons,
                                              size_t capacity,
                                              size_t *count);

// This ends all its arrays too.
void pathwave_mesh_paths_free(struct PathwaveMeshPaths *paths);

// The name of a `PathwaveStatus`, such as "no_path", or "unknown". The text is static.
const char *pathwave_status_name(uint32_t status);

// Says of each of `paths`, which were found on `layer`, whether the edits since have cut it.
//
// All its points count, even those behind the unit, but none that `max_points` left out. One that has
// only become costlier is not cut.
PathwaveResult pathwave_paths_cut(const struct PathwaveLayer *layer,
                                  const struct PathwavePaths *paths,
                                  bool *is_cut,
                                  size_t n_paths);

// This ends all its arrays too.
void pathwave_paths_free(struct PathwavePaths *paths);

// Opens the GPU and builds now what `options` need, behind a loading screen. `options` may be null.
//
// Otherwise that happens in the first batch that needs it.
PathwaveResult pathwave_prepare(const struct PathwaveLayer *layer,
                                const struct PathwaveOptions *options);

// Answers a batch now. `options` may be null.
PathwaveResult pathwave_find_paths(const struct PathwaveLayer *layer,
                                   const struct PathwaveRequest *requests,
                                   size_t n_requests,
                                   const struct PathwaveOptions *options,
                                   struct PathwavePaths **out);

// Like `pathwave_prepare`, for a graph.
PathwaveResult pathwave_graph_prepare(const struct PathwaveGraph *graph,
                                      const struct PathwaveOptions *options);

// Like `pathwave_find_paths`, on a graph.
PathwaveResult pathwave_graph_find_routes(const struct PathwaveGraph *graph,
                                          const struct PathwaveGraphRequest *requests,
                                          size_t n_requests,
                                          const struct PathwaveOptions *options,
                                          struct PathwaveRoutes **out);

// Like `pathwave_submit`, on a graph. It does not block.
PathwaveResult pathwave_graph_submit(const struct PathwaveGraph *graph,
                                     const struct PathwaveGraphRequest *requests,
                                     size_t n_requests,
                                     const struct PathwaveOptions *options,
                                     struct PathwaveTicket **out);

// Like `pathwave_ticket_poll`, for a ticket of a graph. It does not block.
PathwaveResult pathwave_graph_ticket_poll(struct PathwaveTicket *ticket,
                                          struct PathwaveRoutes **out);

// Like `pathwave_ticket_finish`, for a ticket of a graph.
PathwaveResult pathwave_graph_ticket_finish(struct PathwaveTicket *ticket,
                                            struct PathwaveRoutes **out);

// This ends all its arrays too.
void pathwave_routes_free(struct PathwaveRoutes *routes);

// Queues a batch, and does not block. `options` may be null. Up to 2^24 requests may wait.
//
// Each is answered on a map that has at least the edits made before this call.
PathwaveResult pathwave_submit(const struct PathwaveLayer *layer,
                               const struct PathwaveRequest *requests,
                               size_t n_requests,
                               const struct PathwaveOptions *options,
                               struct PathwaveTicket **out);

// Gives the paths if they are all there, and is otherwise `PENDING`. It does not block.
PathwaveResult pathwave_ticket_poll(struct PathwaveTicket *ticket, struct PathwavePaths **out);

// Gives the paths now: whatever the frame budget, and ahead of all tickets but those that were pinned
// before an earlier edit.
PathwaveResult pathwave_ticket_finish(struct PathwaveTicket *ticket,
                                      struct PathwavePaths **out);

// This cancels the requests that are not answered yet.
void pathwave_ticket_free(struct PathwaveTicket *ticket);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PATHWAVE_H */
