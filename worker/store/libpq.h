// Loads libpq when a store in PostgreSQL is first used. It is always the system's, also in a
// portable build, so that its TLS and its ways to log in are those of the system's other clients.
#pragma once

#include <libpq-fe.h>

namespace snipgate::worker {

struct Libpq {
  decltype(&PQconninfoParse) parse_options;
  decltype(&PQconninfoFree) free_options;
  decltype(&PQconnectdbParams) connect;
  decltype(&PQfinish) finish;
  decltype(&PQstatus) status;
  decltype(&PQtransactionStatus) transaction_status;
  decltype(&PQparameterStatus) parameter;
  decltype(&PQserverVersion) server_version;
  decltype(&PQerrorMessage) error_message;
  decltype(&PQsetNoticeProcessor) set_notice_processor;
  decltype(&PQsetnonblocking) set_nonblocking;
  decltype(&PQsocket) socket;
  decltype(&PQsendQuery) send_script;
  decltype(&PQsendPrepare) send_prepare;
  decltype(&PQsendQueryPrepared) send_prepared;
  decltype(&PQflush) flush;
  decltype(&PQconsumeInput) consume_input;
  decltype(&PQisBusy) is_busy;
  decltype(&PQgetResult) get_result;
  decltype(&PQresultStatus) result_status;
  decltype(&PQresultErrorField) error_field;
  decltype(&PQntuples) row_count;
  decltype(&PQnfields) column_count;
  decltype(&PQftype) column_type;
  decltype(&PQgetisnull) is_null;
  decltype(&PQgetvalue) value;
  decltype(&PQgetlength) length;
  decltype(&PQclear) clear;
};

inline constexpr const char* kMissingLibpq =
    "a store in PostgreSQL needs libpq.so.5: the package is `libpq5` on Debian";

// Null if it is missing. Once loaded, it stays.
const Libpq* load_libpq();

}  // namespace snipgate::worker
