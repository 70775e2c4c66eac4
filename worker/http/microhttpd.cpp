#include "worker/http/microhttpd.h"

#include <optional>

#include "base/late_library.h"

namespace snipgate::worker {
namespace {

std::optional<Microhttpd> open_microhttpd() {
  LateLibrary library("libmicrohttpd.so.12");
  const Microhttpd it{
      .start_daemon = SNIPGATE_FUNCTION_IN(library, MHD_start_daemon),
      .stop_daemon = SNIPGATE_FUNCTION_IN(library, MHD_stop_daemon),
      .connection_info = SNIPGATE_FUNCTION_IN(library, MHD_get_connection_info),
      .connection_values = SNIPGATE_FUNCTION_IN(library, MHD_get_connection_values),
      .suspend = SNIPGATE_FUNCTION_IN(library, MHD_suspend_connection),
      .resume = SNIPGATE_FUNCTION_IN(library, MHD_resume_connection),
      .create_response = SNIPGATE_FUNCTION_IN(library, MHD_create_response_from_buffer),
      .add_header = SNIPGATE_FUNCTION_IN(library, MHD_add_response_header),
      .queue_response = SNIPGATE_FUNCTION_IN(library, MHD_queue_response),
      .destroy_response = SNIPGATE_FUNCTION_IN(library, MHD_destroy_response),
  };
  return library.is_whole() ? std::optional(it) : std::nullopt;
}

}  // namespace

const Microhttpd* load_microhttpd() {
  static const std::optional<Microhttpd> kLibrary = open_microhttpd();
  return kLibrary ? &*kLibrary : nullptr;
}

}  // namespace snipgate::worker
