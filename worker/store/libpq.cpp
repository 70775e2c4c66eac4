#include "worker/store/libpq.h"

#include <optional>

#include "base/late_library.h"

namespace snipgate::worker {
namespace {

std::optional<Libpq> open_libpq() {
  SystemLibrary library("libpq.so.5");
  const Libpq it{
      .parse_options = SNIPGATE_SYSTEM_FUNCTION(library, PQconninfoParse),
      .free_options = SNIPGATE_SYSTEM_FUNCTION(library, PQconninfoFree),
      .connect = SNIPGATE_SYSTEM_FUNCTION(library, PQconnectdbParams),
      .finish = SNIPGATE_SYSTEM_FUNCTION(library, PQfinish),
      .status = SNIPGATE_SYSTEM_FUNCTION(library, PQstatus),
      .transaction_status = SNIPGATE_SYSTEM_FUNCTION(library, PQtransactionStatus),
      .parameter = SNIPGATE_SYSTEM_FUNCTION(library, PQparameterStatus),
      .server_version = SNIPGATE_SYSTEM_FUNCTION(library, PQserverVersion),
      .error_message = SNIPGATE_SYSTEM_FUNCTION(library, PQerrorMessage),
      .set_notice_processor = SNIPGATE_SYSTEM_FUNCTION(library, PQsetNoticeProcessor),
      .set_nonblocking = SNIPGATE_SYSTEM_FUNCTION(library, PQsetnonblocking),
      .socket = SNIPGATE_SYSTEM_FUNCTION(library, PQsocket),
      .send_script = SNIPGATE_SYSTEM_FUNCTION(library, PQsendQuery),
      .send_prepare = SNIPGATE_SYSTEM_FUNCTION(library, PQsendPrepare),
      .send_prepared = SNIPGATE_SYSTEM_FUNCTION(library, PQsendQueryPrepared),
      .flush = SNIPGATE_SYSTEM_FUNCTION(library, PQflush),
      .consume_input = SNIPGATE_SYSTEM_FUNCTION(library, PQconsumeInput),
      .is_busy = SNIPGATE_SYSTEM_FUNCTION(library, PQisBusy),
      .get_result = SNIPGATE_SYSTEM_FUNCTION(library, PQgetResult),
      .result_status = SNIPGATE_SYSTEM_FUNCTION(library, PQresultStatus),
      .error_field = SNIPGATE_SYSTEM_FUNCTION(library, PQresultErrorField),
      .row_count = SNIPGATE_SYSTEM_FUNCTION(library, PQntuples),
      .column_count = SNIPGATE_SYSTEM_FUNCTION(library, PQnfields),
      .column_type = SNIPGATE_SYSTEM_FUNCTION(library, PQftype),
      .is_null = SNIPGATE_SYSTEM_FUNCTION(library, PQgetisnull),
      .value = SNIPGATE_SYSTEM_FUNCTION(library, PQgetvalue),
      .length = SNIPGATE_SYSTEM_FUNCTION(library, PQgetlength),
      .clear = SNIPGATE_SYSTEM_FUNCTION(library, PQclear),
  };
  return library.is_whole() ? std::optional(it) : std::nullopt;
}

}  // namespace

const Libpq* load_libpq() {
  static const std::optional<Libpq> kLibrary = open_libpq();
  return kLibrary ? &*kLibrary : nullptr;
}

}  // namespace snipgate::worker
