// A host runs less than `check` reads: nothing that a reply only shows or quotes.
#include <gtest/gtest.h>

#include <string>

#include "snipgate/tool.h"

namespace snipgate {
namespace {

TEST(ExtractCode, LeavesWhatAReplyOnlyShows) {
  for (const std::string shown :
       {"<execute>\nimport math\n</execute>\n", "<example>\nimport math\n</example>\n",
        "```text\n>>> import math\n```\n", "```json\n{\"code\": \"import math\"}\n```\n",
        "Action Input: import math\n", ".. code:: python\n\n   import math\n"}) {
    EXPECT_EQ(std::get<std::string>(extract_code(shown + "```python\nprint(1)\n```\n")),
              "print(1)\n");
  }
}

}  // namespace
}  // namespace snipgate
