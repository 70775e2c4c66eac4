openapi: 3.1.0
info:
  title: snipgate worker
  version: "1"
  description: |
    Checks Python that a model wrote, and runs it in a sandbox.

    A request with a field that is not listed here is rejected, and a null stands for an absent field.
    Responses may gain fields and `enum` values. Every response has the header `Snipgate-Api`, whose
    number rises with each change that clients must know of. Only a request that is not valid HTTP
    gets an HTML error page. Text from a snippet is sent only inside JSON or as a file's bytes, and always
    as an attachment.

    A job's "answer" is the response of its route, which the worker stores so that it can be fetched
    again.

    Of workers that share a store, any takes any request. One that passes a request on to another adds
    the headers `Snipgate-Worker` and `Snipgate-Job`, which are not for clients. After `worker-unreachable`,
    the other may have taken the request.
  license: {name: MIT, identifier: MIT}
servers:
  - url: http://127.0.0.1:8470
security:
  - token: []

paths:
  /v1/check:
    post:
      operationId: check
      summary: Check a snippet. It spends no budget, leaves no record, and never waits behind runs.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CheckRequest"}}}
      responses:
        "200":
          description: The verdict, which may be `allow` or `deny`.
          content: {application/json: {schema: {$ref: "#/components/schemas/Check"}}}
        default: {$ref: "#/components/responses/Refusal"}

  /v1/libraries:
    post:
      operationId: libraries
      summary: Which of a profile's libraries are installed. It spends no budget and leaves no record.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/LibrariesRequest"}}}
      responses:
        "200":
          description: The libraries by import name, without the standard library.
          content: {application/json: {schema: {$ref: "#/components/schemas/Libraries"}}}
        default: {$ref: "#/components/responses/Refusal"}

  /v1/tool:
    post:
      operationId: describeTool
      summary: The description of a tool that runs code here, for a model. It spends no budget and leaves no record.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ToolRequest"}}}
      responses:
        "200":
          description: The inputs, the installed libraries and the policy's rules, in at most 2,048 characters.
          content:
            application/json:
              schema:
                type: object
                required: [version, description]
                properties: {version: {const: 1}, description: {type: string}}
        default: {$ref: "#/components/responses/Refusal"}

  /v1/run:
    post:
      operationId: run
      summary: Check a snippet and, if it is allowed, run it.
      description: >
        Repeating a `job_id` runs nothing: the request gets the stored answer, or waits for the same job.
        If any field other than `wait` differs, the error is `job-conflict`. A job continues when its
        connection is lost. The id of a job that ends as `not-started` can be used again. Each worker
        knows only its own ids. With `session`, the snippet is a cell: it waits for the session's
        earlier cells, and is then checked against them.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RunRequest"}}}
      responses:
        "200":
          description: The job has ended and is recorded. `status` says how it ended, which may be `denied`.
          headers: {Snipgate-Job: {$ref: "#/components/headers/Job"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        "202":
          description: The job is held for approval or waits behind a cell that needs it, or `wait` is false.
          headers: {Snipgate-Job: {$ref: "#/components/headers/Job"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Job"}}}
        default: {$ref: "#/components/responses/Refusal"}

  /run-data:
    post:
      operationId: runData
      summary: Compute one table.
      description: >
        Uses the first of the caller's profiles that requires `df` and no approval, which by default
        is `data`. Job ids, budgets and records are those of `/v1/run`. An invalid request,
        such as one over 16 KiB, gets an HTTP error; a denied snippet gets status 200 and a `reason`.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TableRequest"}}}
      responses:
        "200":
          description: The job has ended and is recorded.
          headers: {Snipgate-Job: {$ref: "#/components/headers/Job"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/TableAnswer"}}}
        default: {$ref: "#/components/responses/Refusal"}

  /v1/classify:
    post:
      operationId: classify
      summary: Say whether pasted text is code, a formula, a table or none of them.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ClassifyRequest"}}}
      responses:
        "200":
          description: The kind of text.
          content: {application/json: {schema: {$ref: "#/components/schemas/Classification"}}}
        default: {$ref: "#/components/responses/Refusal"}

  /v1/jobs/{job_id}:
    parameters: [{$ref: "#/components/parameters/JobId"}]
    get:
      operationId: getJob
      summary: The state of one of the caller's jobs, with its answer once it has ended.
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Refusal"}

  /v1/jobs/{job_id}/cancel:
    parameters: [{$ref: "#/components/parameters/JobId"}]
    post:
      operationId: cancelJob
      summary: Cancel a job, and respond once it has ended. A job that had already ended keeps its answer.
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Refusal"}

  /v1/workspaces:
    get:
      operationId: listWorkspaces
      summary: The caller's workspaces. The first run that names a workspace creates it.
      responses:
        "200":
          description: The workspaces, without their files.
          content:
            application/json:
              schema:
                type: object
                required: [version, workspaces]
                properties:
                  version: {const: 1}
                  workspaces: {type: array, items: {$ref: "#/components/schemas/Workspace"}}
        default: {$ref: "#/components/responses/Refusal"}

  /v1/workspaces/{name}:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: getWorkspace
      summary: What a workspace has used, and the names of its files.
      responses:
        "200": {$ref: "#/components/responses/Workspace"}
        default: {$ref: "#/components/responses/Refusal"}
    delete:
      operationId: deleteWorkspace
      summary: Delete a workspace that has no unfinished job and no session. The response shows it as it was.
      responses:
        "200": {$ref: "#/components/responses/Workspace"}
        default: {$ref: "#/components/responses/Refusal"}

  /v1/workspaces/{name}/files/{path}:
    parameters: [{$ref: "#/components/parameters/Name"}, {$ref: "#/components/parameters/Path"}]
    get:
      operationId: downloadWorkspaceFile
      summary: Download a kept file. If the caller has no workspace of that name, its session of that name serves.
      responses:
        "200": {$ref: "#/components/responses/File"}
        default: {$ref: "#/components/responses/Refusal"}

  /v1/sessions:
    get:
      operationId: listSessions
      summary: The caller's open sessions. The first cell that names a session opens it.
      responses:
        "200":
          description: The sessions, without their files.
          content:
            application/json:
              schema:
                type: object
                required: [version, sessions]
                properties:
                  version: {const: 1}
                  sessions: {type: array, items: {$ref: "#/components/schemas/Session"}}
        default: {$ref: "#/components/responses/Refusal"}

  /v1/sessions/{name}:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: getSession
      summary: What an open session has used, and the names of its files.
      responses:
        "200": {$ref: "#/components/responses/Session"}
        default: {$ref: "#/components/responses/Refusal"}
    delete:
      operationId: deleteSession
      summary: Cancel a session's cells and end it. Its workspace stays.
      description: >
        The next cell under that name is the first of a new session, without `state_lost`. That also
        holds after a 404 for a session that has expired.
      responses:
        "200": {$ref: "#/components/responses/Session"}
        default: {$ref: "#/components/responses/Refusal"}

  /v1/sessions/{name}/files/{path}:
    parameters: [{$ref: "#/components/parameters/Name"}, {$ref: "#/components/parameters/Path"}]
    get:
      operationId: downloadSessionFile
      summary: Download a file of an open session, as it was uploaded or as the last `ok` cell left it.
      responses:
        "200": {$ref: "#/components/responses/File"}
        default: {$ref: "#/components/responses/Refusal"}

  /v1/approvals:
    get:
      operationId: listApprovals
      summary: The runs that are held, oldest first. Needs an approver's token.
      responses:
        "200":
          description: The held runs, each with its source, inputs and files.
          content:
            application/json:
              schema:
                type: object
                required: [version, approvals]
                properties:
                  version: {const: 1}
                  approvals: {type: array, items: {$ref: "#/components/schemas/HeldRun"}}
        default: {$ref: "#/components/responses/Refusal"}

  /v1/approvals/{approval_id}/release:
    parameters: [{$ref: "#/components/parameters/ApprovalId"}]
    post:
      operationId: release
      summary: Let a held run start. Needs an approver's token.
      responses:
        "200": {$ref: "#/components/responses/Decision"}
        default: {$ref: "#/components/responses/Refusal"}

  /v1/approvals/{approval_id}/reject:
    parameters: [{$ref: "#/components/parameters/ApprovalId"}]
    post:
      operationId: reject
      summary: End a held run as `cancelled`, with the error `approval-refused`. Needs an approver's token.
      responses:
        "200": {$ref: "#/components/responses/Decision"}
        default: {$ref: "#/components/responses/Refusal"}

  /healthz:
    get:
      operationId: health
      summary: Whether the worker is alive.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Probe"}
        default: {$ref: "#/components/responses/Refusal"}

  /readyz:
    get:
      operationId: readiness
      summary: Whether the first `warm` sandboxes have started, the store works, and the worker is not draining.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Probe"}
        default: {$ref: "#/components/responses/Refusal"}

  /metrics:
    get:
      operationId: metrics
      summary: Metrics for Prometheus. Needs a monitor's or an approver's token, or that of the only caller.
      responses:
        "200":
          description: In the text format.
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Refusal"}

  /openapi.yaml:
    get:
      operationId: describe
      summary: This file. Needs any valid token.
      responses:
        "200":
          description: OpenAPI 3.1.
          content: {application/yaml: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Refusal"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}

  parameters:
    JobId: {name: job_id, in: path, required: true, schema: {$ref: "#/components/schemas/Handle"}}
    Name: {name: name, in: path, required: true, schema: {$ref: "#/components/schemas/Handle"}}
    Path:
      name: path
      in: path
      required: true
      description: The file's name with its folders, percent-encoded as UTF-8. Slashes may stay as they are.
      schema: {type: string}
    ApprovalId: {name: approval_id, in: path, required: true, schema: {type: string}}

  headers:
    Job:
      description: The job's id, also if the worker chose it.
      required: true
      schema: {$ref: "#/components/schemas/Handle"}

  responses:
    Refusal:
      description: An error. Nothing was run for this request, unless the message says so.
      headers:
        Retry-After: {description: In seconds; present if `retry` is true., schema: {type: integer}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Refusal"}}}
    Job:
      description: The job.
      content: {application/json: {schema: {$ref: "#/components/schemas/Job"}}}
    Workspace:
      description: The workspace.
      content: {application/json: {schema: {$ref: "#/components/schemas/Workspace"}}}
    Session:
      description: The session.
      content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}
    File:
      description: The file's bytes, which a snippet may have chosen.
      headers:
        Content-Disposition: {description: "`attachment`, with the file's name.", required: true, schema: {type: string}}
      content: {application/octet-stream: {schema: {}}}
    Decision:
      description: The decision is in the run's record.
      content:
        application/json:
          schema:
            type: object
            required: [version, approval_id, decision]
            properties:
              version: {const: 1}
              approval_id: {type: string}
              decision: {enum: [released, rejected]}
    Probe:
      description: The probe has passed.
      content:
        application/json:
          schema:
            type: object
            required: [version, status]
            properties: {version: {const: 1}, status: {enum: [ok, ready]}}

  schemas:
    Handle:
      description: A job's id, or the name of a workspace or a session. Each caller has its own namespace.
      type: string
      pattern: "^[A-Za-z0-9._:-]*[A-Za-z0-9_:-][A-Za-z0-9._:-]*$"
      maxLength: 128
    Moment: {type: [string, "null"], format: date-time}
    Sha256: {type: string, pattern: "^[0-9a-f]{64}$"}
    Measured:
      description: The amount that exceeded a limit. Counting may have stopped early.
      type: [number, "null"]
    Limit: {description: The limit that was exceeded., type: [number, "null"]}

    LibrariesRequest:
      type: object
      additionalProperties: false
      properties:
        profile: {type: string, description: "A profile or a policy of the worker; by default, the caller's first."}
        policy_digest: {type: string, description: The policy must have this digest. It can replace `profile`.}

    Libraries:
      type: [object, "null"]
      description: Null if the worker cannot start its interpreter or its image.
      additionalProperties: false
      required: [installed, missing]
      properties:
        installed: {type: array, items: {type: string}}
        missing: {type: array, items: {type: string}}

    ToolRequest:
      description: At most 256 KiB.
      type: object
      additionalProperties: false
      properties:
        profile: {type: string, description: "A profile or a policy of the worker; by default, the caller's first."}
        policy_digest: {type: string, description: The policy must have this digest. It can replace `profile`.}
        session:
          $ref: "#/components/schemas/Handle"
          description: Describes a tool whose calls are cells of this session. It opens no session.
        inputs:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [variable]
            properties:
              variable: {type: string}
              type: {type: string, description: "As Python calls it, such as `int`."}
              columns:
                type: array
                items:
                  type: object
                  additionalProperties: false
                  required: [name, type]
                  properties: {name: {type: string}, type: {type: string}}
        files: {type: array, items: {type: string}, description: The names of the supplied files.}

    CheckRequest:
      type: object
      additionalProperties: false
      required: [source]
      properties:
        source: {type: string}
        profile: {type: string, description: "A profile or a policy of the worker; by default, the caller's first."}
        policy_digest: {type: string, description: The policy must have this digest. It can replace `profile`.}
        inputs: {type: array, items: {type: string}, description: The variables that a run will define.}
        session:
          $ref: "#/components/schemas/Handle"
          description: Checks the source as the next cell, after those that have ended. It opens no session.
        history:
          description: >
            For a host with its own executor: the earlier cells, at most 2 MiB in all. Each may have
            failed, and `inputs` were bound before the first. Not with `session`.
          type: array
          items: {type: string}

    RunRequest:
      type: object
      additionalProperties: false
      required: [source]
      properties:
        source: {type: string}
        profile: {type: string, description: "A profile or a policy of the worker; by default, the caller's first."}
        policy_digest: {type: string, description: The policy must have this digest. It can replace `profile`.}
        job_id: {$ref: "#/components/schemas/Handle"}
        workspace: {$ref: "#/components/schemas/Handle"}
        session:
          $ref: "#/components/schemas/Handle"
          description: >
            The first cell settles the policy (by default `notebook`, if the caller may use it),
            `workspace`, `memory_bytes`, `seed` and `keep_files`. Later cells may leave those out;
            another value is a `session-mismatch`.
        cell:
          description: >
            The number that this cell must get. If the session is elsewhere, or has lost its state
            since its last answer, nothing runs and the error is `unexpected-cell`.
          type: integer
          minimum: 1
        keep_files:
          description: False saves copying a session's files, which then cannot be downloaded.
          type: boolean
          default: true
        inputs:
          description: Maps each variable's name to a table or a value.
          type: object
          additionalProperties: {$ref: "#/components/schemas/Input"}
        files:
          description: Read-only, for this run. With `workspace` or `session`, they are added to that.
          type: array
          items: {$ref: "#/components/schemas/File"}
        timeout_s: {type: number, exclusiveMinimum: 0, description: Wall time; at most the policy's.}
        cpu_s: {type: integer, minimum: 1, description: At most the policy's.}
        memory_bytes: {type: integer, minimum: 1, description: At most the policy's.}
        seed: {type: integer, minimum: 0, maximum: 4294967295}
        wait: {type: boolean, default: true}

    Input:
      type: object
      additionalProperties: false
      oneOf: [{required: [text]}, {required: [data]}, {required: [value]}]
      properties:
        text: {type: string, description: "A table in CSV, TSV or JSON."}
        data: {type: string, contentEncoding: base64, description: "A table's file, also Parquet or xlsx."}
        name: {type: string, description: "That file's name; without it, the content decides the format."}
        options: {$ref: "#/components/schemas/ReadOptions"}
        value: {description: Any JSON value. A number keeps all its digits.}

    ReadOptions:
      description: How to read a table's file. An option that does not apply to its format is an error.
      type: object
      additionalProperties: false
      properties:
        encoding: {type: string, default: utf-8, description: "A Python codec, such as cp1250. Only with `data`."}
        separator: {type: string, description: "One punctuation mark, a space, or `tab`."}
        decimal: {enum: [".", ","]}
        header:
          description: The line or the sheet's row that names the columns.
          oneOf: [{type: integer, minimum: 1}, {const: none}]
        sheet: {type: string, description: The name of a workbook's sheet.}
        text_columns: {type: array, items: {type: string}, description: The columns that stay text.}

    File:
      type: object
      additionalProperties: false
      required: [name]
      oneOf: [{required: [text]}, {required: [data]}]
      properties:
        name: {type: string, description: May have folders.}
        text: {type: string}
        data: {type: string, contentEncoding: base64}

    TableRequest:
      type: object
      additionalProperties: false
      required: [source]
      properties:
        job_id: {$ref: "#/components/schemas/Handle"}
        source: {type: string, maxLength: 16384, description: At most 16 KiB of UTF-8.}
        timeout_s: {type: number, exclusiveMinimum: 0, maximum: 30, default: 30}

    ClassifyRequest:
      type: object
      additionalProperties: false
      required: [text]
      properties: {text: {type: string}}

    Findings:
      type: array
      items:
        type: object
        required: [rule, severity, line, column, end_line, end_column, message, hint]
        properties:
          rule: {type: string}
          severity: {enum: [error, warning]}
          line: {type: integer}
          column: {type: integer}
          end_line: {type: integer}
          end_column: {type: integer}
          message: {type: string}
          hint: {type: string}
          name:
            type: string
            description: >-
              The variable, module or member that it is about. One that the snippet chose is given
              only if the policy returns printed text or error messages.
          measured: {$ref: "#/components/schemas/Measured"}
          limit: {$ref: "#/components/schemas/Limit"}

    Check:
      description: The document of `snipgate check --format json`.
      type: object
      required: [version, policy, results]
      properties:
        version: {const: 1}
        policy:
          type: object
          required: [name, digest]
          properties: {name: {type: string}, digest: {type: string}, path: {type: [string, "null"]}}
        results:
          type: array
          minItems: 1
          maxItems: 1
          items:
            type: object
            required: [path, verdict, findings]
            properties:
              path: {const: "-"}
              verdict: {enum: [allow, deny]}
              findings: {$ref: "#/components/schemas/Findings"}
        errors: {type: array, maxItems: 0}

    Run:
      description: >
        The document of `snipgate run --format json`, with the artifacts' content. An answer that an
        older release stored has only the required fields.
      type: object
      required: [version, job_id, status, findings, error, table, result, has_result, stdout, stderr,
                 stdout_truncated, stderr_truncated, artifacts, notices, protections, timings,
                 peak_memory_bytes]
      properties:
        version: {const: 1}
        job_id: {$ref: "#/components/schemas/Handle"}
        status:
          enum: [ok, denied, error, violation, timeout, memory, output_rejected, cancelled, unavailable]
        findings: {$ref: "#/components/schemas/Findings"}
        error:
          type: [object, "null"]
          required: [type, line, message, hint]
          properties:
            type: {type: string}
            line: {type: [integer, "null"]}
            message: {type: string}
            hint: {type: string}
            detail: {type: string, description: "The exception's own text, if the policy allows that."}
            measured: {$ref: "#/components/schemas/Measured"}
            limit: {$ref: "#/components/schemas/Limit"}
        table:
          type: [object, "null"]
          required: [columns, rows, csv, dtypes, details]
          properties:
            columns:
              type: array
              items:
                type: object
                required: [name, type]
                properties:
                  name: {type: string}
                  type: {enum: [integer, float, boolean, datetime, duration, text]}
            rows: {type: integer}
            csv: {type: string}
            dtypes: {type: array, items: {type: string}, description: What pandas called each type.}
            details:
              type: array
              description: For each column, what the CSV leaves out, or null.
              items:
                type: [object, "null"]
                required: [empty_texts, categories]
                properties:
                  empty_texts:
                    type: array
                    items: {type: integer}
                    description: The rows, from 0, whose empty cell is a text and not missing.
                  negative_numbers:
                    type: array
                    items: {type: integer}
                    description: The rows of a text column that hold a negative number, such as a Decimal.
                  categories:
                    type: [object, "null"]
                    required: [values, ordered, dtype]
                    properties:
                      values: {type: array, items: {type: string}}
                      ordered: {type: boolean}
                      dtype: {type: string}
        result: {description: The snippet's global of that name.}
        has_result: {type: boolean, description: Distinguishes `result = None` from no result.}
        stdout: {type: string}
        stdout_truncated: {type: boolean}
        stderr: {type: string}
        stderr_truncated: {type: boolean}
        artifacts:
          description: Also returned if the status is `error` or `memory`.
          type: array
          items:
            type: object
            required: [name, media_type, bytes, sha256, data]
            properties:
              name: {type: string}
              media_type:
                type: string
                description: Any type. HTML, XML and SVG are the snippet's own, so do not serve them as pages.
              bytes: {type: integer}
              sha256: {$ref: "#/components/schemas/Sha256"}
              data: {type: string, contentEncoding: base64}
        displays:
          description: What `display()` and a last expression showed.
          type: array
          items:
            type: object
            required: [text]
            properties:
              text: {type: string}
              truncated: {const: true}
              media_type: {type: string}
              content: {type: string, description: "A form for a person, such as a table in escaped HTML."}
        calls:
          description: What the snippet asked of the worker, which is its requests to the network.
          type: array
          items:
            type: object
            required: [function, ok, ms, argument_bytes, reply_bytes]
            properties:
              function: {type: string}
              ok: {type: boolean}
              ms: {type: number}
              argument_bytes: {type: integer}
              reply_bytes: {type: integer}
        session: {type: [string, "null"]}
        cell: {type: [integer, "null"], description: "Its number, from 1. Null if it was neither denied nor started."}
        state_lost: {type: boolean, description: "The session's variables are gone. The first notice says since when."}
        feedback: {type: string, description: "The text for the model, as from `snipgate run --format agent`."}
        preview: {type: string, description: "The corners of the table, to follow `feedback` if the model may see cells."}
        notices: {type: array, items: {type: string}}
        protections: {type: array, items: {type: string}}
        timings:
          type: object
          required: [check_ms, wait_ms, start_ms, run_ms, cpu_ms, total_ms, started, finished]
          properties:
            check_ms: {type: number}
            wait_ms: {type: number, description: The time spent held or queued.}
            start_ms: {type: number}
            run_ms: {type: number}
            cpu_ms: {type: number}
            total_ms: {type: number, description: Excludes `check_ms` and `wait_ms`.}
            started: {$ref: "#/components/schemas/Moment"}
            finished: {$ref: "#/components/schemas/Moment"}
        peak_memory_bytes: {type: integer}

    TableAnswer:
      description: >
        Only `csv_text` holds text that the snippet chose. A rule's `reason` is its id, and the first
        finding decides. The snippet's own exceptions are all `exception`.
      type: object
      required: [exit_code, timed_out, reason, measured, limit, csv_text, stderr_tail, wall_s, attempts,
                 timings, version, mem_available_mb]
      properties:
        exit_code: {type: integer}
        timed_out: {type: boolean}
        reason: {type: [string, "null"]}
        measured: {$ref: "#/components/schemas/Measured"}
        limit: {$ref: "#/components/schemas/Limit"}
        csv_text: {type: [string, "null"], description: With a header and no index.}
        stderr_tail:
          type: string
          description: What went wrong and what to write instead, in the worker's words, with lines.
        wall_s: {type: number, description: From the check to the end of the run.}
        attempts:
          type: integer
          description: 0 if it never started, and 2 if its first sandbox was ended from outside.
        timings:
          type: object
          required: [check_ms, wait_ms, start_ms, run_ms, cpu_ms]
          properties:
            check_ms: {type: number}
            wait_ms: {type: number}
            start_ms: {type: number}
            run_ms: {type: number}
            cpu_ms: {type: number}
        version: {type: string, description: The worker's release.}
        mem_available_mb:
          type: [integer, "null"]
          description: MiB free on the worker's machine, or in its container if that is less.
      oneOf:
        - {properties: {reason: {const: null}, exit_code: {const: 0}}, description: There is a table.}
        - {properties: {reason: {const: exception}, exit_code: {const: 1}},
           description: "The snippet raised an exception, whichever it was, SystemExit too."}
        - {properties: {reason: {const: denied}, exit_code: {const: 2}},
           description: "A rule that is newer than this list denied it."}
        - {properties: {reason: {const: violation}, exit_code: {const: 3}},
           description: "The guard or the kernel stopped it."}
        - {properties: {reason: {const: output-rejected}, exit_code: {const: 4}},
           description: "Its output was refused for a cause that has no code of its own."}
        - {properties: {reason: {const: memory}, exit_code: {const: 5}},
           description: "`limit` is in bytes; `measured` is null."}
        - {properties: {reason: {const: cancelled}, exit_code: {const: 6}},
           description: "The job was cancelled."}
        - {properties: {reason: {const: unavailable}, exit_code: {const: 7}},
           description: "The worker could not run it; send it again under a new `job_id`."}
        - {properties: {reason: {const: source-encoding}, exit_code: {const: 10}}}
        - {properties: {reason: {const: markdown-fence}, exit_code: {const: 11}}}
        - {properties: {reason: {const: source-size}, exit_code: {const: 12}},
           description: "In bytes, characters or lines, as `stderr_tail` says."}
        - {properties: {reason: {const: deep-nesting}, exit_code: {const: 13}},
           description: "In levels."}
        - {properties: {reason: {const: syntax-error}, exit_code: {const: 14}}}
        - {properties: {reason: {const: newer-syntax}, exit_code: {const: 15}}}
        - {properties: {reason: {const: analysis-limit}, exit_code: {const: 16}}}
        - {properties: {reason: {const: forbidden-import}, exit_code: {const: 17}}}
        - {properties: {reason: {const: star-import}, exit_code: {const: 18}}}
        - {properties: {reason: {const: unlisted-member}, exit_code: {const: 19}}}
        - {properties: {reason: {const: denied-member}, exit_code: {const: 20}}}
        - {properties: {reason: {const: module-as-value}, exit_code: {const: 21}}}
        - {properties: {reason: {const: library-store}, exit_code: {const: 22}}}
        - {properties: {reason: {const: forbidden-syntax}, exit_code: {const: 23}}}
        - {properties: {reason: {const: undefined-name}, exit_code: {const: 24}}}
        - {properties: {reason: {const: reserved-name}, exit_code: {const: 25}}}
        - {properties: {reason: {const: kept-type}, exit_code: {const: 26}}}
        - {properties: {reason: {const: private-attribute}, exit_code: {const: 27}}}
        - {properties: {reason: {const: frame-attribute}, exit_code: {const: 28}}}
        - {properties: {reason: {const: file-access}, exit_code: {const: 29}}}
        - {properties: {reason: {const: unsafe-path}, exit_code: {const: 30}}}
        - {properties: {reason: {const: network-access}, exit_code: {const: 31}}}
        - {properties: {reason: {const: unlisted-domain}, exit_code: {const: 32}}}
        - {properties: {reason: {const: forbidden-capability}, exit_code: {const: 33}}}
        - {properties: {reason: {const: unsafe-argument}, exit_code: {const: 34}}}
        - {properties: {reason: {const: unchecked-call}, exit_code: {const: 35}}}
        - {properties: {reason: {const: computed-code-string}, exit_code: {const: 36}}}
        - {properties: {reason: {const: literal-data}, exit_code: {const: 37}},
           description: "In typed-in values."}
        - {properties: {reason: {const: missing-df}, exit_code: {const: 38}}}
        - {properties: {reason: {const: ignored-input}, exit_code: {const: 39}}}
        - {properties: {reason: {const: text-pattern}, exit_code: {const: 40}}}
        - {properties: {reason: {const: notebook-magic}, exit_code: {const: 41}}}
        - {properties: {reason: {const: wall-time}, exit_code: {const: 70}},
           description: "In seconds."}
        - {properties: {reason: {const: cpu-time}, exit_code: {const: 71}},
           description: "In seconds."}
        - {properties: {reason: {const: early-exit}, exit_code: {const: 72}},
           description: "It ended its process."}
        - {properties: {reason: {const: crash}, exit_code: {const: 73}},
           description: "Native code failed."}
        - {properties: {reason: {const: parallelism}, exit_code: {const: 74}},
           description: "It asked for threads or processes."}
        - {properties: {reason: {const: df-is-missing}, exit_code: {const: 80}}}
        - {properties: {reason: {const: df-is-series}, exit_code: {const: 81}}}
        - {properties: {reason: {const: df-is-not-a-frame}, exit_code: {const: 82}}}
        - {properties: {reason: {const: df-has-nested-columns}, exit_code: {const: 83}}}
        - {properties: {reason: {const: table-rows}, exit_code: {const: 84}},
           description: "In rows."}
        - {properties: {reason: {const: table-columns}, exit_code: {const: 85}},
           description: "In columns."}
        - {properties: {reason: {const: table-cells}, exit_code: {const: 86}},
           description: "In cells."}
        - {properties: {reason: {const: table-bytes}, exit_code: {const: 87}},
           description: "In bytes of CSV."}
        - {properties: {reason: {const: table-has-no-numbers}, exit_code: {const: 88}},
           description: "The policy's table guard."}
        - {properties: {reason: {const: table-header}, exit_code: {const: 89}},
           description: "The policy's table guard."}
        - {properties: {reason: {const: table-cell}, exit_code: {const: 90}},
           description: "The policy's table guard."}
        - {properties: {reason: {const: malformed-output}, exit_code: {const: 91}}}
        - {properties: {reason: {const: table-text}, exit_code: {const: 92}},
           description: "A cell or a name cannot be written as text."}

    Classification:
      type: object
      required: [version, kind, language, reason, delimiter, rows, columns]
      properties:
        version: {const: 1}
        kind: {enum: [code, formula, table, none]}
        language: {enum: [python, javascript, r, null]}
        reason: {type: string, description: One word of a fixed vocabulary.}
        delimiter: {type: [string, "null"]}
        rows: {type: [integer, "null"]}
        columns: {type: [integer, "null"]}

    Job:
      type: object
      required: [version, job_id, state, answer]
      properties:
        version: {const: 1}
        job_id: {$ref: "#/components/schemas/Handle"}
        state: {enum: [held, queued, running, done]}
        findings: {$ref: "#/components/schemas/Findings"}
        approval_id: {type: [string, "null"], description: Null unless the job is held.}
        expires: {$ref: "#/components/schemas/Moment"}
        answer:
          description: The response of the job's route. Null until the job is done, and once it has expired.
          oneOf:
            - {type: "null"}
            - {$ref: "#/components/schemas/Run"}
            - {$ref: "#/components/schemas/TableAnswer"}

    HeldRun:
      type: object
      required: [approval_id, caller, job_id, profile, policy_digest, workspace, source, findings, inputs,
                 received, expires]
      properties:
        approval_id: {type: string}
        caller: {type: string}
        job_id: {$ref: "#/components/schemas/Handle"}
        profile: {type: string}
        policy_digest: {type: string}
        workspace: {type: [string, "null"]}
        session: {type: [string, "null"], description: A cell is held once the session's earlier cells have ended.}
        cell: {type: [integer, "null"], description: The number that it will get.}
        source: {type: string}
        findings: {$ref: "#/components/schemas/Findings"}
        inputs:
          description: >
            The inputs, then the request's files, then the workspace's other files if the policy
            reads files. If those have changed when the run is to start, it ends as `cancelled`,
            with the error `approval-outdated`.
          type: array
          items:
            type: object
            required: [variable, name, bytes, sha256]
            properties:
              variable: {type: [string, "null"], description: Null for a file.}
              name: {type: [string, "null"], description: Null for a value.}
              bytes: {type: integer}
              sha256: {$ref: "#/components/schemas/Sha256"}
              value: {description: "The whole value of a JSON input."}
              options: {$ref: "#/components/schemas/ReadOptions"}
              kept: {const: true, description: Marks a file that was already in the workspace.}
        received: {$ref: "#/components/schemas/Moment"}
        expires: {$ref: "#/components/schemas/Moment"}

    Usage:
      type: object
      required: [used, limit]
      properties: {used: {type: number}, limit: {type: number}}

    Workspace:
      type: object
      required: [name, runs, seconds, bytes, file_count, expires]
      properties:
        version: {const: 1}
        name: {$ref: "#/components/schemas/Handle"}
        runs: {$ref: "#/components/schemas/Usage"}
        seconds: {$ref: "#/components/schemas/Usage"}
        bytes: {$ref: "#/components/schemas/Usage"}
        file_count: {$ref: "#/components/schemas/Usage"}
        expires: {$ref: "#/components/schemas/Moment"}
        files: {$ref: "#/components/schemas/KeptFiles"}

    Session:
      type: object
      required: [name, profile, workspace, has_state, next_cell, cells, seconds, bytes, expires]
      properties:
        version: {const: 1}
        name: {$ref: "#/components/schemas/Handle"}
        profile: {type: string}
        workspace: {type: [string, "null"]}
        has_state: {type: boolean, description: Whether an interpreter holds variables of earlier cells.}
        next_cell: {type: integer}
        cells: {$ref: "#/components/schemas/Usage"}
        seconds: {$ref: "#/components/schemas/Usage"}
        bytes: {$ref: "#/components/schemas/Usage"}
        expires: {$ref: "#/components/schemas/Moment"}
        files: {$ref: "#/components/schemas/KeptFiles"}

    KeptFiles:
      type: array
      items:
        type: object
        required: [name, bytes, sha256]
        properties:
          name: {type: string}
          bytes: {type: integer}
          sha256: {$ref: "#/components/schemas/Sha256"}

    Refusal:
      type: object
      required: [version, error]
      properties:
        version: {const: 1}
        error:
          type: object
          required: [type, message, retry]
          properties:
            type:
              type: string
              oneOf:
                - enum: [bad-request, unknown-field, bad-input, unknown-profile, over-policy]
                  title: "400"
                - {enum: [unauthorized], title: "401"}
                - {enum: [wrong-role, profile-not-permitted], title: "403"}
                - {enum: [not-found], title: "404"}
                - {enum: [wrong-method], title: "405"}
                - enum: [job-conflict, policy-mismatch, workspace-in-use, session-mismatch, unexpected-cell,
                         answer-waits]
                  title: "409"
                - {enum: [answer-expired], title: "410"}
                - {enum: [body-too-large, source-too-large, workspace-quota, session-quota], title: "413"}
                - enum: [queue-full, busy, rate, daily-runs, daily-records, workspace-runs, workspace-time,
                         workspace-count, session-cells, session-time, session-count]
                  title: "429"
                - {enum: [internal], title: "500"}
                - {enum: [worker-unreachable], title: "502"}
                - {enum: [not-ready, draining, store-failed], title: "503"}
            message: {type: string}
            retry: {type: boolean, description: Whether the same request may succeed after `Retry-After`.}
            measured: {$ref: "#/components/schemas/Measured"}
            limit: {$ref: "#/components/schemas/Limit"}
