// Gives the formats for CI systems the pages in findings/, which only the program holds.
#include "api/render/gate.h"

namespace snipgate::cli {

FindingPages finding_pages();

namespace {

[[maybe_unused]] const bool kPagesAreShared = share_finding_pages(finding_pages);

}  // namespace
}  // namespace snipgate::cli
