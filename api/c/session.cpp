// The C API's sessions.
#include "snipgate/session.h"

#include "api/c/run_handles.h"

struct snipgate_session {
  snipgate::Validator validator;
  snipgate::Session it;
};

using namespace snipgate;
using namespace snipgate::c_api;

snipgate_session* snipgate_session_new(const snipgate_runner* runner,
                                       const snipgate_validator* validator,
                                       const snipgate_request* start, char** error) {
  return guarded(error, [&] {
    const Validator& it = given(validator, "validator")->it;
    return new snipgate_session{it, Session(it, given(runner, "runner")->it, supplied_by(start))};
  });
}

int snipgate_session_warm_up(snipgate_session* session, const snipgate_request* request,
                             char** error) {
  return guarded(error, [&] {
    throw_if_set(given(session, "session")->it.warm_up(token_of(request)));
    return 1;
  });
}

snipgate_result* snipgate_session_check(const snipgate_session* session, const char* source,
                                        size_t size, const char* const* inputs, size_t input_count,
                                        char** error) {
  return guarded(error, [&] {
    Report report = given(session, "session")
                        ->it.check(bytes_of(source, size, "source"),
                                   {texts_of(inputs, input_count, "an input")});
    return new snipgate_result{session->validator, {"-", std::move(report)}};
  });
}

snipgate_result* snipgate_session_run(snipgate_session* session, const char* source, size_t size,
                                      const snipgate_request* request, char** error) {
  return guarded(error, [&] {
    CellRun cell =
        given(session, "session")
            ->it.run(bytes_of(source, size, "source"), supplied_by(request), token_of(request));
    return new snipgate_result{
        session->validator, {"-", std::move(cell.report)}, std::move(cell.result)};
  });
}

int snipgate_session_reset(snipgate_session* session, char** error) {
  return guarded(error, [&] {
    given(session, "session")->it.reset();
    return 1;
  });
}

int snipgate_session_close(snipgate_session* session, char** error) {
  return guarded(error, [&] {
    given(session, "session")->it.close();
    return 1;
  });
}

void snipgate_session_free(snipgate_session* session) { delete session; }
