#pragma once

#include "api/render/gate.h"
