#pragma once

#include <functional>

// The runner's deadline is for hangs, so it starts again whenever a worker shows that it is getting on.
namespace ffnbench {

// The worker calls this after each Work::run. A backend calls it too, from any thread but never while its clock runs,
// where one call may take minutes: after each piece of a long pass, or each kernel that it compiles.
void report_progress();

// Not while any work runs.
void on_progress(std::function<void()> listener);

}  // namespace ffnbench
