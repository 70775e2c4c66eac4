/* The C API. Functions and enumerators may be added, never changed. See
 * docs/reference/c-and-cpp.md.
 *
 * Nothing here throws, exits or prints. A function that fails returns NULL, or 0 for an int. If its
 * `error` is not NULL, it then stores a message there, which the caller gives to snipgate_free;
 * that is NULL only if memory has run out. Texts are UTF-8. Each `_free` accepts NULL.
 *
 * Validators, runners, sessions and results may be used from several threads at once.
 */
#ifndef SNIPGATE_SNIPGATE_H
#define SNIPGATE_SNIPGATE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It is C. NOLINTBEGIN(modernize-use-using, performance-enum-size) */
typedef struct snipgate_validator snipgate_validator;
typedef struct snipgate_runner snipgate_runner;
typedef struct snipgate_request snipgate_request;
typedef struct snipgate_result snipgate_result;
typedef struct snipgate_session snipgate_session;
typedef struct snipgate_call snipgate_call;

const char* snipgate_version(void);
void snipgate_free(char* text);

/* Policies. */
snipgate_validator* snipgate_validator_from_profile(const char* name, char** error);
snipgate_validator* snipgate_validator_from_file(const char* path, char** error);
void snipgate_validator_free(snipgate_validator* validator);

/* `inputs` names the variables that the host predefines. A refusal is a result, not a failure. */
snipgate_result* snipgate_check(const snipgate_validator* validator, const char* source,
                                size_t size, const char* const* inputs, size_t input_count,
                                char** error);
/* As the cell after `cell_count` earlier ones. Each may have failed, unless `completed`, which may
 * be NULL, is nonzero for it. `inputs` were bound before the first. */
snipgate_result* snipgate_check_cell(const snipgate_validator* validator, const char* source,
                                     size_t size, const char* const* inputs, size_t input_count,
                                     const char* const* cells, const size_t* cell_sizes,
                                     const int* completed, size_t cell_count, char** error);

/* Runners. `python` may be NULL, for the first interpreter with numpy and pandas. With an `image`,
 * snippets run in containers. With a `pool_size` of 0, no interpreter is kept warm. */
snipgate_runner* snipgate_runner_new(const char* python, const char* image, size_t pool_size,
                                     char** error);
/* Has a worker run the snippets. Either may be NULL, for SNIPGATE_WORKER and SNIPGATE_TOKEN. */
snipgate_runner* snipgate_runner_new_remote(const char* url, const char* token, char** error);
/* Starts `count` interpreters ahead of the runs. `request` may be NULL; it serves to cancel. */
int snipgate_runner_warm_up(const snipgate_runner* runner, const snipgate_validator* validator,
                            size_t count, const snipgate_request* request, char** error);
/* Ends its processes. No call with it may be under way. */
void snipgate_runner_free(snipgate_runner* runner);

/* Checks the source and, if that is allowed, runs it. `request` may be NULL. */
snipgate_result* snipgate_run(const snipgate_runner* runner, const snipgate_validator* validator,
                              const char* source, size_t size, const snipgate_request* request,
                              char** error);

/* Sessions: cells that build on each other. A session outlives its runner and its validator.
 * `start` may be NULL; what it supplies is copied, and its limits hold for every cell. */
snipgate_session* snipgate_session_new(const snipgate_runner* runner,
                                       const snipgate_validator* validator,
                                       const snipgate_request* start, char** error);
/* Starts the interpreter ahead of the first cell. `request` may be NULL; it serves to cancel. */
int snipgate_session_warm_up(snipgate_session* session, const snipgate_request* request,
                             char** error);
/* As the next cell, with which `inputs` would come. */
snipgate_result* snipgate_session_check(const snipgate_session* session, const char* source,
                                        size_t size, const char* const* inputs, size_t input_count,
                                        char** error);
/* Checks the cell and, if that is allowed, runs it. `request` may be NULL. */
snipgate_result* snipgate_session_run(snipgate_session* session, const char* source, size_t size,
                                      const snipgate_request* request, char** error);
/* Both cancel the cell that is running. After a reset the next cell starts afresh with what was
 * supplied; after a close none runs. */
int snipgate_session_reset(snipgate_session* session, char** error);
int snipgate_session_close(snipgate_session* session, char** error);
/* Closes it. No call with it may be under way. */
void snipgate_session_free(snipgate_session* session);

/* Requests: what a run is given. The data is copied. */
enum snipgate_supply {
  SNIPGATE_TABLE = 1, /* the variable `name` is a DataFrame, from a file's bytes */
  SNIPGATE_VALUE = 2, /* the variable `name` is a plain value, from JSON */
  SNIPGATE_FILE = 3   /* the workspace has a file called `name` */
};
/* A limit can only be tightened. */
enum snipgate_setting {
  SNIPGATE_SEED = 1,
  SNIPGATE_WALL_MILLISECONDS = 2,
  SNIPGATE_CPU_SECONDS = 3,
  SNIPGATE_MEMORY_BYTES = 4
};
snipgate_request* snipgate_request_new(char** error);
int snipgate_request_add(snipgate_request* request, int supply, const char* name, const void* data,
                         size_t size, char** error);
/* As SNIPGATE_TABLE, with the file's name and its read options. Either may be NULL. `options` is a
 * JSON object, such as {"encoding": "cp1250", "header": 3}; see docs/reference/inputs.md. */
int snipgate_request_add_table(snipgate_request* request, const char* name, const char* file_name,
                               const void* data, size_t size, const char* options, char** error);
/* Fails if no run under the policy can take in so many bytes of inputs and of files, so that a file
 * need not be read to learn it. `request` may be NULL; it serves for its memory limit. */
int snipgate_request_fits(const snipgate_request* request, const snipgate_validator* validator,
                          uint64_t input_bytes, uint64_t file_bytes, char** error);
int snipgate_request_set(snipgate_request* request, int setting, uint64_t value, char** error);
/* `listener` gets clean text as it is printed, on the run's thread: stream 1 is stdout, 2 stderr.
 */
typedef void (*snipgate_output_listener)(void* context, int stream, const char* text, size_t size);
int snipgate_request_on_output(snipgate_request* request, snipgate_output_listener listener,
                               void* context, char** error);
/* Lets the snippet call `name`. `function` is called on another thread, once at a time, and the run
 * waits for it. `call` lasts until it returns; without a reply, the snippet gets None. In a
 * session, `context` must last until the session is closed or the name is given again. */
typedef void (*snipgate_function)(void* context, snipgate_call* call);
int snipgate_request_add_function(snipgate_request* request, const char* name,
                                  snipgate_function function, void* context, char** error);
/* From any thread, but not from a signal handler. Its runs, also later ones, end as `cancelled`. */
void snipgate_request_cancel(snipgate_request* request);
void snipgate_request_free(snipgate_request* request);

/* Calls of a host function. The snippet chose the arguments; positional ones come first. */
size_t snipgate_call_argument_count(const snipgate_call* call);
/* "" for a positional argument. Each of these four gives NULL past the last argument. */
const char* snipgate_call_keyword(const snipgate_call* call, size_t index);
/* A plain value as JSON, which may hold NaN, Infinity and -Infinity; or NULL for a table. */
const char* snipgate_call_json(const snipgate_call* call, size_t index);
/* A result whose table is the argument, or NULL for a plain value. The caller frees it. */
snipgate_result* snipgate_call_table(const snipgate_call* call, size_t index);
/* The shape that the table had, or NULL for a plain value. Its first columns were the index:
 * {"index": [NAME], "columns": [LABEL], "series": false}. A column of mixed types is text in the
 * table, and then "objects": {"POSITION": [VALUE]} has its plain values, in any number. */
const char* snipgate_call_layout(const snipgate_call* call, size_t index);
/* Whether the run has reached its deadline or was cancelled, so that no reply is wanted. */
int snipgate_call_stopped(const snipgate_call* call);
/* `supply` is SNIPGATE_VALUE or SNIPGATE_TABLE. The data is copied. */
int snipgate_call_reply(snipgate_call* call, int supply, const void* data, size_t size,
                        char** error);
/* Raises an exception in the snippet. `type` names a built-in class, such as "KeyError". */
int snipgate_call_raise(snipgate_call* call, const char* type, const char* message, char** error);

/* Results, of a check or a run. */
enum snipgate_part {
  SNIPGATE_STATUS = 1,    /* "allow" or "deny"; for a run, its status */
  SNIPGATE_JSON = 2,      /* the document of `--format json` */
  SNIPGATE_FEEDBACK = 3,  /* for a model, as with `--format agent` */
  SNIPGATE_ANSWER = 4,    /* that, and a preview of the table */
  SNIPGATE_TEXT = 5,      /* for a person, without colour */
  SNIPGATE_CSV = 6,       /* the table */
  SNIPGATE_DTYPE = 7,     /* what pandas called the type of the column `index`, or "" */
  SNIPGATE_ARTIFACT = 8,  /* the content of the document's artifact `index` */
  SNIPGATE_DETAILS = 9,   /* what the CSV leaves out, as JSON: an entry for each column */
  SNIPGATE_COLUMNAR = 10, /* the table in the columnar format: `index` 0 is its head, and its
                           * buffers, which are not copied, follow up to the first NULL */
  SNIPGATE_SUMMARY = 11,  /* of a run: as SNIPGATE_JSON, without the table's `csv` */
  SNIPGATE_DISPLAY = 12   /* the content of the document's display `index`, if it has a type */
};
/* Whether the snippet was allowed, and if it ran, ended well. */
int snipgate_result_ok(const snipgate_result* result);
/* The bytes last as long as the result, and a NUL follows them. `size` may be NULL. Gives NULL for
 * a part that the result lacks. */
const char* snipgate_result_get(const snipgate_result* result, int part, size_t index,
                                size_t* size);
void snipgate_result_free(snipgate_result* result);

/* For tools. The caller frees each text. */
/* The Python in a model's reply. It may hold a NUL, so check `code_size` bytes of it. */
char* snipgate_extract(const char* reply, size_t size, size_t* code_size, char** error);
/* For a tool that runs its argument `code` under the validator's policy. */
char* snipgate_tool_description(const snipgate_validator* validator, const char* const* inputs,
                                size_t input_count, char** error);
/* The same with the inputs' columns and the supplied files. Only `variable` is required:
 * {"inputs": [{"variable", "type", "columns": [[NAME, TYPE]], "index": [NAME]}], "files": [NAME],
 *  "functions": [{"name", "signature", "description"}], "session": true, "libraries": OBJECT}
 * With `libraries` from `snipgate_runner_libraries`, it offers only those that are installed.
 */
char* snipgate_tool_description_for(const snipgate_validator* validator, const char* json,
                                    char** error);
/* The policy's libraries as JSON: {"installed": [NAME], "missing": [NAME]}, or null if the runner
 * cannot tell. `request` only serves to cancel it, and may be NULL. */
char* snipgate_runner_libraries(const snipgate_runner* runner, const snipgate_validator* validator,
                                const snipgate_request* request, char** error);
/* A result whose artifacts are the run's figures as a model's API takes them; see `tool_figures` in
 * tool.h. `request` only serves to cancel it, and may be NULL. */
snipgate_result* snipgate_tool_figures(const snipgate_runner* runner, const snipgate_result* run,
                                       const snipgate_request* request, char** error);
/* A line about one table, for a prompt. */
char* snipgate_describe_table(const char* variable, const char* const* columns,
                              const char* const* types, size_t count, char** error);

/* NOLINTEND(modernize-use-using, performance-enum-size) */

#ifdef __cplusplus
}
#endif

#endif
