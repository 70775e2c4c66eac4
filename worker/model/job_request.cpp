#include "worker/model/job_request.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "analyzer/policy/digest.h"
#include "analyzer/policy/policy.h"
#include "api/run/request_checks.h"
#include "base/base64.h"
#include "base/file_names.h"
#include "base/random_name.h"
#include "base/read_options.h"
#include "base/sha256.h"
#include "worker/model/fields.h"

namespace snipgate::worker {
namespace {

using Fault = std::optional<Refusal>;

constexpr std::size_t kLongestTableSource = 16'384;
constexpr double kLongestTableSeconds = 30;

Granted<const Offer*> offer_for(const std::optional<std::string>& name,
                                const std::optional<std::string>& digest, const Principal& caller,
                                const Roster& roster) {
  std::vector<std::string_view> names;
  for (const Offer& offer : caller.offers) {
    if (name.value_or(offer.name) == offer.name &&
        digest.value_or(offer.validator.policy_digest()) == offer.validator.policy_digest()) {
      return &offer;
    }
    names.emplace_back(offer.name);
  }
  const std::string choice = fmt::format("This caller may use: {}.", fmt::join(names, ", "));
  if (!name || std::ranges::find(names, *name) != names.end()) {
    return refuse(Refused::kPolicyMismatch,
                  "No policy here has that digest: the two sides need the same policy and the same "
                  "release. " +
                      choice);
  }
  return roster.knows(*name)
             ? refuse(Refused::kProfileNotPermitted,
                      fmt::format("`{}` is not permitted. {}", *name, choice))
             : refuse(Refused::kUnknownProfile,
                      fmt::format("There is no profile `{}`. {}", shown(*name), choice));
}

Granted<const Offer*> read_offer(Fields& fields, const Fault& fault, const Principal& caller,
                                 const Roster& roster) {
  const auto name = fields.text("profile");
  const auto digest = fields.text("policy_digest");
  return fault ? tl::unexpected(*fault) : offer_for(name, digest, caller, roster);
}

void demand_variable(const std::string& name, Fields& fields) {
  constexpr std::size_t kLongest = 200;
  const auto in_name = [](unsigned char c) { return c == '_' || c > 127 || std::isalnum(c) != 0; };
  if (name.empty() || name.size() > kLongest || !std::ranges::all_of(name, in_name) ||
      std::isdigit(static_cast<unsigned char>(name.front())) != 0) {
    fields.fail("inputs",
                fmt::format("has `{}`, which is not the name of a variable", shown(name)));
  }
}

std::optional<std::string> read_content(Fields& fields) {
  std::optional<std::string> text = fields.text("text");
  const std::optional<std::string> data = fields.text("data");
  if (!data) {
    return text;
  }
  std::optional<std::string> bytes = from_base64(*data);
  if (text || !bytes) {
    fields.fail("data", text ? "cannot stand beside `text`" : "must be base64");
  }
  return bytes;
}

InputOptions read_input_options(Fields& fields) {
  const nlohmann::json* given = fields.object("options");
  auto options = given != nullptr ? parse_read_options(*given) : InputOptions();
  if (!options) {
    fields.fail("options", "cannot be used: " + options.error());
  }
  return std::move(options).value_or(InputOptions());
}

void read_inputs(Fields& fields, Fault& fault, RunRequest& request) {
  nlohmann::json* inputs = fields.object("inputs");
  if (inputs == nullptr) {
    return;
  }
  for (const auto& [variable, input] : inputs->items()) {
    demand_variable(variable, fields);
    Fields own(input, {"name", "text", "data", "options", "value"}, fault,
               "inputs." + shown(variable));
    const bool is_text = input.contains("text") && input["text"].is_string();
    std::optional<std::string> content = read_content(own);
    InputOptions options = read_input_options(own);
    std::optional<std::string> value = own.text("value");
    value = content && value == "null" ? std::nullopt : value;
    const std::string name = own.text("name").value_or("");
    if (content.has_value() == value.has_value() ||
        (value && (!name.empty() || !read_options_text(options).empty()))) {
      fields.fail("inputs." + shown(variable),
                  "must have a table in `text` or `data`, or a `value` alone");
    } else if (value) {
      request.inputs.push_back(RunInput::json(variable, *std::move(value)));
    } else if (name.size() > NAME_MAX) {
      own.fail("name", "is too long for a file's name");
    } else if (is_text && options.encoding.value_or("utf-8") != "utf-8") {
      // Decoding the UTF-8 of the body as anything else would change the text.
      own.fail("options.encoding", "is for a file's bytes in `data`; `text` is decoded already");
    } else {
      // Without a name, the content says which format it has.
      request.inputs.push_back(RunInput::table(
          variable, {name.empty() ? "table" : name, *std::move(content)}, std::move(options)));
    }
  }
}

void read_files(Fields& fields, Fault& fault, Order& order) {
  nlohmann::json* files = fields.list("files");
  for (std::size_t at = 0; files != nullptr && at < files->size(); ++at) {
    Fields own((*files)[at], {"name", "text", "data"}, fault, fmt::format("files[{}]", at));
    std::string name = own.required_text("name");
    std::optional<std::string> content = read_content(own);
    if (!content) {
      own.fail("text", "or `data` is missing");
    } else if (!(order.workspace.empty() ? is_plain_name(name) : is_plain_path(name))) {
      own.fail("name",
               "must be plain: at most 255 bytes, without control characters, backslashes, a "
               "leading `-`, or a `.` or "
               "space at either end, and with folders only in a workspace");
    } else {
      order.request.files.push_back({std::move(name), *std::move(content)});
    }
  }
}

void demand_within(std::optional<double> asked, double limit, std::string_view key, Fault& fault) {
  if (!fault && asked > limit) {
    fault = {
        Refused::kOverPolicy,
        fmt::format("`{}` is over the limit of {:.0f}; a request can only tighten it.", key, limit),
        PassedCap{asked, limit}};
  }
}

void read_timeout(Fields& fields, double limit, Fault& fault, RunRequest& request) {
  const std::optional<double> seconds = fields.positive("timeout_s");
  demand_within(seconds, limit, "timeout_s", fault);
  if (seconds && !fault) {
    request.wall_time = std::chrono::milliseconds(std::max(1L, std::lround(*seconds * 1000)));
  }
}

void read_limits(Fields& fields, const Policy& policy, Fault& fault, RunRequest& request) {
  constexpr std::uint64_t kHuge = std::uint64_t{1} << 52U;
  read_timeout(fields, static_cast<double>(policy.wall_seconds), fault, request);
  if (const auto seconds = fields.whole("cpu_s", 1, kHuge)) {
    demand_within(static_cast<double>(*seconds), static_cast<double>(policy.cpu_seconds), "cpu_s",
                  fault);
    request.cpu_time = std::chrono::seconds(*seconds);
  }
  if (const auto bytes = fields.whole("memory_bytes", 1, kHuge)) {
    demand_within(static_cast<double>(*bytes), static_cast<double>(policy.memory_mib << 20U),
                  "memory_bytes", fault);
    request.memory_bytes = bytes;
  }
  if (const auto seed = fields.whole("seed", 0, UINT32_MAX)) {
    request.seed = static_cast<std::uint32_t>(*seed);
  }
}

// Stored fingerprints are compared with new ones, so a later field may count only where it is used.
Order sealed(Order order) {
  const RunRequest& request = order.request;
  const auto list = [&order](Json variable, const SuppliedFile& file) {
    order.supplies.push_back({{"variable", std::move(variable)},
                              {"name", file.name.empty() ? Json() : Json(file.name)},
                              {"bytes", file.content.size()},
                              {"sha256", sha256_of(file.content)}});
  };
  for (const RunInput& input : request.inputs) {
    list(input.variable, input.source);
    if (const std::string options = read_options_text(input.options); !options.empty()) {
      order.supplies.back()["options"] = Json::parse(options);
    }
  }
  for (const SuppliedFile& file : request.files) {
    list(nullptr, file);
  }
  const std::string limits = fmt::format(
      "{} {} {} {}", request.wall_time ? request.wall_time->count() : -1,
      request.cpu_time ? request.cpu_time->count() : -1, request.memory_bytes.value_or(0),
      request.seed ? std::int64_t{*request.seed} : -1);
  order.fingerprint = digest_of({order.route, order.offer->name, order.workspace, order.source,
                                 limits, order.supplies.dump()});
  order.has_own_id = !order.job_id.empty();
  if (!order.has_own_id) {
    order.job_id = random_name(16);
  }
  return order;
}

}  // namespace

Granted<CheckOrder> read_check_order(std::string_view body, const Principal& caller,
                                     const Roster& roster) {
  return parse_body(body).and_then([&](nlohmann::json object) {
    Fault fault;
    Fields fields(object, {"source", "profile", "policy_digest", "inputs"}, fault);
    CheckOrder order{.source = fields.required_text("source")};
    const nlohmann::json* inputs = fields.list("inputs");
    for (std::size_t at = 0; inputs != nullptr && at < inputs->size(); ++at) {
      const nlohmann::json& name = (*inputs)[at];
      if (!name.is_string()) {
        fields.fail("inputs", "must hold the names of variables");
        break;
      }
      demand_variable(order.request.inputs.emplace_back(name), fields);
    }
    return read_offer(fields, fault, caller, roster).map([&](const Offer* offer) {
      order.offer = offer;
      return std::move(order);
    });
  });
}

Granted<Order> read_run_order(std::string_view body, const Principal& caller,
                              const Roster& roster) {
  return parse_body(body).and_then([&](nlohmann::json object) -> Granted<Order> {
    Fault fault;
    Fields fields(object,
                  {"source", "profile", "policy_digest", "job_id", "workspace", "inputs", "files",
                   "timeout_s", "cpu_s", "memory_bytes", "seed", "wait"},
                  fault);
    Order order{.route = kRunRoute,
                .caller = &caller,
                .job_id = fields.handle("job_id").value_or(""),
                .workspace = fields.handle("workspace").value_or(""),
                .source = fields.required_text("source"),
                .waits = fields.flag("wait").value_or(true)};
    const auto offer = read_offer(fields, fault, caller, roster);
    if (!offer) {
      return tl::unexpected(offer.error());
    }
    order.offer = *offer;
    const Policy& policy = *order.offer->validator.policy();
    read_limits(fields, policy, fault, order.request);
    read_inputs(fields, fault, order.request);
    read_files(fields, fault, order);
    if (fault) {
      return tl::unexpected(*fault);
    }
    if (const auto unusable =
            fault_in_request(order.request, declared_by(order.request).inputs, policy)) {
      return refuse(Refused::kBadInput, unusable->message);
    }
    return sealed(std::move(order));
  });
}

Granted<Order> read_table_order(std::string_view body, const Principal& caller) {
  return parse_body(body).and_then([&](nlohmann::json object) -> Granted<Order> {
    Fault fault;
    Fields fields(object, {"job_id", "source", "timeout_s"}, fault);
    Order order{.route = kTableRoute,
                .caller = &caller,
                .job_id = fields.handle("job_id").value_or(""),
                .source = fields.required_text("source")};
    order.request.wall_time = std::chrono::seconds(std::lround(kLongestTableSeconds));
    read_timeout(fields, kLongestTableSeconds, fault, order.request);
    if (fault) {
      return tl::unexpected(*fault);
    }
    if (order.source.size() > kLongestTableSource) {
      return refuse(Refused::kSourceTooLarge, "`source` is over 16 KiB.",
                    passed(order.source.size(), kLongestTableSource));
    }
    const auto offer = std::ranges::find_if(caller.offers, [](const Offer& it) {
      const Policy& policy = *it.validator.policy();
      return policy.df == ResultUse::kRequired && !policy.needs_approval;
    });
    if (offer == caller.offers.end()) {
      return refuse(
          Refused::kProfileNotPermitted,
          "This route needs a profile that requires `df` and no approval, such as `data`, "
          "and this caller has none.");
    }
    order.offer = &*offer;
    return sealed(std::move(order));
  });
}

Granted<std::string> read_paste(std::string_view body) {
  return parse_body(body).and_then([](nlohmann::json object) -> Granted<std::string> {
    Fault fault;
    std::string text = Fields(object, {"text"}, fault).required_text("text");
    return fault ? tl::unexpected(*fault) : Granted<std::string>(std::move(text));
  });
}

Granted<void> read_nothing(std::string_view body) {
  return parse_body(body.empty() ? "{}" : body).and_then([](nlohmann::json object) {
    Fault fault;
    const Fields none(object, {}, fault);
    return fault ? tl::unexpected(*fault) : Granted<void>();
  });
}

}  // namespace snipgate::worker
