// Runs tasks on several threads, and delivers their results in order.
#pragma once

#include <cstddef>
#include <functional>

namespace snipgate::cli {

// What to do with a task's result.
using Callback = std::function<void()>;
using Task = std::function<Callback()>;

// Takes tasks from `next` until it gives none. Calls of `next` and of the callbacks never overlap,
// and only a few results for each thread wait for their turn.
void run_in_order(std::size_t threads, const std::function<Task()>& next);

}  // namespace snipgate::cli
