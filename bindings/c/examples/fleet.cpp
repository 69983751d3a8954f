// Sends each robot of a warehouse to the nearest job that is left, with handles that free themselves.
//
//     cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && build/fleet assets/warehouse.map

#include <pathwave.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

namespace {

void check(PathwaveResult result) {
    if (result != PATHWAVE_RESULT_OK) throw std::runtime_error(pathwave_last_error());
}

// Calls a function whose last parameter is `out`, and owns what it gives.
template <class Handle, class Make, class... Arguments>
auto own(void (*release)(Handle *), Make make, Arguments... arguments) {
    Handle *handle;
    check(make(arguments..., &handle));
    return std::unique_ptr<Handle, decltype(release)>(handle, release);
}

void dispatch(const char *file) {
    auto engine = own(pathwave_engine_free, pathwave_engine_new, nullptr);
    auto map = own(pathwave_map_free, pathwave_map_read, engine.get(), file);
    PathwaveProfile profile{};
    profile.size = sizeof profile;
    profile.diagonal = PATHWAVE_DIAGONAL_NEVER;
    auto robot = own(pathwave_layer_free, pathwave_layer_new, map.get(), &profile);

    const std::vector<PathwaveCell> robots{{1, 1}, {1, 20}, {44, 1}}, jobs{{44, 20}, {22, 1}, {1, 10}};
    std::vector<double> costs(robots.size() * jobs.size());
    check(pathwave_cost_matrix(robot.get(), robots.data(), robots.size(), jobs.data(), jobs.size(),
                               costs.data(), costs.size()));
    std::vector<PathwaveRequest> requests;
    for (size_t row = 0; row < robots.size(); row++) {
        const auto first = costs.begin() + row * jobs.size();
        const size_t job = std::min_element(first, first + jobs.size()) - first;
        requests.push_back({robots[row], jobs[job]});
        for (size_t ix = job; ix < costs.size(); ix += jobs.size()) costs[ix] = INFINITY;
    }

    auto paths = own(pathwave_paths_free, pathwave_find_paths, robot.get(), requests.data(),
                     requests.size(), nullptr);
    for (size_t i = 0; i < paths->n_paths; i++) {
        std::cout << pathwave_status_name(paths->statuses[i]) << ' ' << paths->costs[i] << ':';
        for (size_t ix = paths->offsets[i]; ix < paths->offsets[i + 1]; ix++) {
            std::cout << ' ' << paths->points[ix].x << ',' << paths->points[ix].y;
        }
        std::cout << '\n';
    }
}

}  // namespace

int main(int argc, char **argv) try {
    dispatch(argc > 1 ? argv[1] : "assets/warehouse.map");
} catch (const std::exception &error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
