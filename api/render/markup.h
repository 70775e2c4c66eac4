// Escapes untrusted text for XML and HTML.
#pragma once

#include <string>
#include <string_view>

namespace snipgate {

// For content, or for an attribute in either kind of quotes. Any bytes give valid XML 1.0:
// controls, invisible characters and what is not UTF-8 are spelt out as escapes, as on a terminal.
std::string markup_text(std::string_view text);

// The same for content, with line feeds and tabs kept.
std::string markup_lines(std::string_view text);

// One line of code as HTML. Each escape is in a <mark>, to tell it from a backslash in the code.
std::string markup_code(std::string_view line);

}  // namespace snipgate
