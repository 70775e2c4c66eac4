#include "worker/http/microhttpd.h"

#include <dlfcn.h>

#include <optional>

namespace snipgate::worker {
namespace {

std::optional<Microhttpd> open_microhttpd() {
  void* library = dlopen("libmicrohttpd.so.12", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    return std::nullopt;
  }
  const auto find = [library]<typename Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    return function != nullptr;
  };
  Microhttpd it{};
  const bool is_complete =
      find(it.start_daemon, "MHD_start_daemon") && find(it.stop_daemon, "MHD_stop_daemon") &&
      find(it.connection_info, "MHD_get_connection_info") &&
      find(it.connection_values, "MHD_get_connection_values") &&
      find(it.suspend, "MHD_suspend_connection") && find(it.resume, "MHD_resume_connection") &&
      find(it.create_response, "MHD_create_response_from_buffer") &&
      find(it.add_header, "MHD_add_response_header") &&
      find(it.queue_response, "MHD_queue_response") &&
      find(it.destroy_response, "MHD_destroy_response");
  return is_complete ? std::optional(it) : std::nullopt;
}

}  // namespace

const Microhttpd* load_microhttpd() {
  static const std::optional<Microhttpd> kLibrary = open_microhttpd();
  return kLibrary ? &*kLibrary : nullptr;
}

}  // namespace snipgate::worker
