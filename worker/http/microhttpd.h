// Loads GNU libmicrohttpd when a worker starts. Linking it, and so GnuTLS, would slow the start of
// every `snipgate check` by more than the check takes.
#pragma once

#include <microhttpd.h>

namespace snipgate::worker {

struct Microhttpd {
  decltype(&MHD_start_daemon) start_daemon;
  decltype(&MHD_stop_daemon) stop_daemon;
  decltype(&MHD_get_connection_info) connection_info;
  decltype(&MHD_get_connection_values) connection_values;
  decltype(&MHD_suspend_connection) suspend;
  decltype(&MHD_resume_connection) resume;
  decltype(&MHD_create_response_from_buffer) create_response;
  decltype(&MHD_add_response_header) add_header;
  decltype(&MHD_queue_response) queue_response;
  decltype(&MHD_destroy_response) destroy_response;
};

// Null if it is missing. Once loaded, it stays.
const Microhttpd* load_microhttpd();

}  // namespace snipgate::worker
