// The arguments of `doctor`.
#include "apps/cli/arguments/options.h"

namespace snipgate::cli {

void add_doctor(CLI::App& app, Arguments& arguments) {
  CLI::App& doctor = add_command(app, arguments, "doctor", doctor_command,
                                 "Show what this machine offers the sandbox");
  add_format(doctor, arguments, {"text", "json"});
  add_policy(doctor, arguments, "every profile");
  add_backend(doctor, arguments);
  add_python(doctor, arguments);
}

}  // namespace snipgate::cli
