#include "snipgate/classify.h"

#include "prompts/classify/paste.h"

namespace snipgate {

Classification classify(std::string_view paste) { return pastes::classify_paste(paste); }

}  // namespace snipgate
